// The end of a simulation: the faults stop, every home must serve, and all must agree.

#include "keyspace/digest.hpp"
#include "simulator/homes/home_simulation.hpp"
#include "simulator/violation.hpp"

#include <fmt/ranges.h>

namespace joinery::simulator {
namespace {

constexpr Milliseconds kHealingRound = 300;
constexpr Milliseconds kTimeForOrdersToEnd = 12'000;
constexpr Milliseconds kTimeBeforeForce = 40'000;
constexpr Milliseconds kTimeToHeal = 300'000;

std::string summary_of(keyspace::Keyspace& keys) {
  std::set<std::string> all;
  keys.scan(0, 0, 1000, [&](std::string_view name, keyspace::Kind kind) {
    const keyspace::Key key = keys.key(0, name);
    all.insert(fmt::format("{}={:?}/{} until {}", name, key.text().view(),
                           key.elements(kind).size(), key.deadline().value_or(0)));
  });
  return fmt::format("{}", fmt::join(all, ", "));
}

}  // namespace

std::vector<Machine*> HomeSimulation::members() {
  std::vector<Machine*> members;
  for (Machine& machine : world_.machines) {
    if (!retired_.contains(machine.name())) members.push_back(&machine);
  }
  return members;
}

void HomeSimulation::heal() {
  for (Machine& machine : world_.machines) {
    world_.thaw(machine);
    if (!machine.is_up()) start(machine);
  }
  mend();
  const Milliseconds began = world_.now();
  for (;;) {
    world_.run_smoothly(kHealingRound);
    const Milliseconds took = world_.now() - began;
    repair(/*may_force=*/!retired_.empty() && took > kTimeBeforeForce && took % 15'000 == 0);
    if (took < kTimeForOrdersToEnd) continue;
    const std::optional<std::string> problem = disagreement();
    if (!problem) break;
    if (took > kTimeToHeal) throw Violation("the cluster does not settle: {}", *problem);
  }

  for (const std::string prefix : HomeClients::kPrefixes) {
    for (Machine* member : members()) {
      const std::shared_ptr<Operation> read = clients_.use_log(*member, prefix, false);
      for (int left = 100; left > 0 && read->state == Operation::State::open; --left)
        world_.run_smoothly(20);
      if (read->state != Operation::State::answered)
        throw Violation("{} cannot read {} once all is well", member->name(), prefix);
    }
  }
  if (!may_force_ && retired_.empty()) clients_.check_counts(world_.machines.front());
}

// An order may have been lost with the machine that took it, and a home may have been retired.
void HomeSimulation::repair(bool may_force) {
  for (Machine* member : members()) {
    member->disk.allow_chunks(SIZE_MAX);
    if (!member->is_ready()) continue;
    for (const Machine& machine : world_.machines) {
      const bool is_listed = member->ledger().member_state().roster.find(machine.name()) != nullptr;
      const bool is_retired = retired_.contains(machine.name());
      if (!is_listed && !is_retired) member->replica().add_member(machine.name(), "");
      if (is_listed && is_retired) member->replica().retire_member(machine.name());
    }
    if (!may_force) continue;
    for (const auto& [prefix, route] : member->keyspace().routes().all()) {
      if (route.to != keyspace::Route::To::nowhere && route.is_whole) continue;
      Machine& chosen = *members()[below(members().size())];
      note(chosen, "repairs by force", route.problem);
      chosen.replica().homes().order({.prefix = prefix, .is_forced = true});
    }
  }
}

std::optional<std::string> HomeSimulation::trouble_at(Machine& member) {
  const std::string& name = member.name();
  if (!member.is_ready()) return name + " is not ready";
  for (const auto& [prefix, route] : member.keyspace().routes().all()) {
    if (route.to >= keyspace::Route::To::later)
      return fmt::format("at {}, {}", name, route.problem);
    if (!route.is_whole) return name + " lacks the keys of " + prefix.text;
  }
  for (const replication::HomeStatus& home : member.replica().homes().statuses()) {
    if (home.is_standby_in_step == false && !retired_.contains(home.term.standby))
      return "the standby is out of step for " + home.prefix.text;
  }
  return std::nullopt;
}

std::optional<std::string> HomeSimulation::disagreement() {
  Machine& first = world_.machines.front();
  for (Machine* member : members()) {
    if (auto trouble = trouble_at(*member)) return trouble;
  }
  for (Machine* member : members()) {
    const std::string& name = member->name();
    keyspace::Keyspace& keys = member->keyspace();
    if (member->ledger().applied() != first.ledger().applied())
      return name + " holds other batches than a";
    if (digest(keys) != digest(first.keyspace()))
      return fmt::format("{} reads {}, and a {}", name, summary_of(keys),
                         summary_of(first.keyspace()));
    if (keys.statistics().tombstones > 0) return name + " still has tombstones";
    if (!keys.prepare_size() || keys.statistics().lapsed > 0)
      return name + " still holds expired keys";
    if (!keys.drafts().empty()) return name + " still keeps drafts";
  }
  return std::nullopt;
}

}  // namespace joinery::simulator
