// The end of a simulation: the faults stop, an operator does what the logs ask, and all must agree.

#include "keyspace/digest.hpp"
#include "simulator/simulation.hpp"

namespace joinery::simulator {
namespace {

constexpr Milliseconds kRound = 400;
constexpr Milliseconds kPatience = 300'000;  // A snapshot may come a cell at a time.

// By then every short deadline has passed, by every clock.
constexpr Milliseconds kQuiet = 10'000;

bool holds_expired_keys(keyspace::Keyspace& keys) {
  return !keys.prepare_size() || keys.statistics().lapsed > 0;
}

}  // namespace

std::vector<Machine*> Simulation::members() {
  std::vector<Machine*> members;
  for (Machine& machine : world_.machines) {
    if (!records_[machine.name()].is_retired) members.push_back(&machine);
  }
  return members;
}

void Simulation::heal() {
  note(world_.machines.front(), "heals", "for good");
  world_.blocked = unwired_;
  for (Machine& machine : world_.machines) {
    if (std::exchange(machine.settings.top_level, keyspace::kTopLevel) != keyspace::kTopLevel)
      world_.crash(machine);
    if (!machine.is_up()) start(machine);
    machine.replica().pause(std::nullopt, false);
    machine.disk.tombstones.is_full = machine.disk.expired.is_full = false;
  }
  const Milliseconds began = world_.now();
  for (;;) {
    world_.run_smoothly(kRound);
    for (Machine& machine : world_.machines) machine.disk.allow_chunks(SIZE_MAX);
    repair();
    if (world_.now() - began < kQuiet) continue;
    const std::optional<std::string> problem = disagreement();
    if (!problem) break;
    if (world_.now() - began < kPatience) continue;
    for (Machine* member : members()) {
      for (const replication::PeerStatus& status : member->replica().peer_statuses()) {
        note(*member, "sees",
             fmt::format("{} {}, lacking {} {}", status.peer.name, status.link, status.lag_batches,
                         status.problem));
      }
    }
    throw Violation("the cluster does not settle: {}", *problem);
  }
  for (Machine* member : members()) check(*member);
  tally_["evictions"] += workload_.audit().evictions();
  for (const Machine& machine : world_.machines) {
    tally_["tombstones paged out"] += machine.disk.tombstones.puts;
    tally_["expired keys paged out"] += machine.disk.expired.puts;
  }
  // Past its limit on expired keys, a member does not wait to hear of renewals. Nor does it wait
  // for one that has left.
  Machine& first = world_.machines.front();
  if (!has_operator_ && first.engine_settings.max_dormant == UINT64_MAX)
    workload_.audit().check_renewals(first.ledger().applied());
}

void Simulation::repair() {
  for (Machine* member : members()) {
    if (member->is_halted() && !rolled_back_) {
      throw Violation("{} has halted for no reason: {}", member->name(),
                      member->ledger().member_state().halted_by);
    }
    if (member->is_halted()) rejoin(*member);
    if (!member->is_ready()) continue;

    // An order may have been lost with the machine that took it.
    for (const Machine& machine : world_.machines) {
      const replication::Membership* listed =
          member->ledger().member_state().roster.find(machine.name());
      const bool is_retired = records_[machine.name()].is_retired;
      if (listed == nullptr && !is_retired) member->replica().add_member(machine.name(), "");
      if (listed != nullptr && is_retired) member->replica().retire_member(machine.name());
    }
  }
  if (rolled_back_) rejoin_those_misled();
}

// Of two that hold different histories of the rolled-back writer, the one with the later rejoins.
// All such do so at once, or they would get that history back from each other.
void Simulation::rejoin_those_misled() {
  const auto is_misled = [&](Machine* member) {
    return replication::random_part(head_in(member->ledger().applied(), rolled_back_->first).run) >
           replication::random_part(rolled_back_->second);
  };
  const auto is_told = [&](Machine* member) {
    return is_misled(member) &&
           std::ranges::any_of(member->replica().peer_statuses(), [](const auto& peer) {
             return peer.problem.find("rolled back, and") != std::string::npos;
           });
  };
  if (std::ranges::none_of(members(), is_told)) return;
  for (Machine* member : members()) {
    if (is_misled(member)) rejoin(*member);
  }
}

void Simulation::rejoin(Machine& machine) {
  note(machine, "rejoins", machine.ledger().member_state().halted_by);
  const std::uint64_t generation = machine.ledger().member_state().generation;
  world_.crash(machine);
  machine.prepare_rejoin(generation);
  records_[machine.name()] = {};
  start(machine);
}

std::optional<std::string> Simulation::disagreement() {
  Machine& first = world_.machines.front();
  for (Machine* member : members()) {
    if (!member->is_ready()) return member->name() + " is not ready";
  }
  for (Machine* member : members()) {
    const std::string& name = member->name();
    if (member->ledger().applied() != first.ledger().applied())
      return name + " holds other batches than a";
    if (member->keyspace().statistics().tombstones > 0) return name + " still has tombstones";
    if (member->keyspace().pager().is_in_use()) return name + " still has a page store";
    if (holds_expired_keys(member->keyspace())) return name + " still holds expired keys";
    if (!member->keyspace().drafts().empty()) return name + " still keeps drafts";
    if (!messages_.knows_interest(first, *member))
      return "a does not know the subscribers of " + name;
    if (member->ledger().index().bytes() > 0) return name + " still keeps its journal";
    if (digest(member->keyspace()) != digest(first.keyspace()))
      return name + " reads differently from a";
    if (!workload_.model().includes(head_in(first.ledger().applied(), member->ledger().writer()),
                                    records_[name].acknowledged)) {
      return name + " has lost a write that it had acknowledged";
    }
  }
  return std::nullopt;
}

}  // namespace joinery::simulator
