// What goes wrong. home_healing.cpp has what comes after.

#include "simulator/homes/home_simulation.hpp"

#include <fmt/core.h>

namespace joinery::simulator {
namespace {

constexpr std::size_t kMostHomeMachines = 5;

std::string letter_at(std::size_t index) { return std::string(1, static_cast<char>('a' + index)); }

}  // namespace

HomeSimulation::HomeSimulation(std::uint64_t seed, bool is_traced, Tally& tally)
    : random_(seed), is_traced_(is_traced), tally_(tally) {
  if (seed % 3 == 0) world_.broker.emplace(SIZE_MAX);
  ++tally_[world_.broker ? "clusters with a hub" : "clusters with links"];
  world_.etcd.fate = std::bind_front(&HomeSimulation::fate_of, this);
  world_.on_notice = [this](const Machine& machine, const std::string& text) {
    for (const auto& [words, kind] :
         {std::pair("taking over", "failovers begun"), std::pair("fetched again", "copies dropped"),
          std::pair("is out of step", "standbys marked out"), std::pair("now has", "terms adopted"),
          std::pair("snapshot is loaded", "snapshots")}) {
      if (text.find(words) != std::string::npos) ++tally_[kind];
    }
    if (is_traced_) fmt::print("{:>7} {}   logs: {}\n", world_.now(), machine.name(), text);
  };
}

void HomeSimulation::note(const Machine& machine, const std::string& kind,
                          const std::string& detail) {
  ++tally_[kind];
  if (is_traced_) fmt::print("{:>7} {} {}: {}\n", world_.now(), machine.name(), kind, detail);
}

void HomeSimulation::run() {
  found_cluster();
  for (int left = 15; left > 0; --left) world_.run_smoothly(200);
  for (std::uint64_t left = 300 + below(1200); left > 0; --left) act();
  heal();
  tally_["commands tunnelled"] += world_.front.tunnelled;
  tally_["replies checked for linearizability"] += clients_.answers;
}

void HomeSimulation::found_cluster() {
  const std::size_t count = 2 + std::min(below(4), 1 + below(2));
  has_etcd_ = !one_in(4);
  may_force_ = one_in(3);
  changes_members_ = one_in(5);
  clients_.expects_one_home = has_etcd_ && !changes_members_ && one_in(2);
  replication::Settings settings{.has_arbiter = has_etcd_,
                                 .max_journal = one_in(3) ? 500 + below(3000) : UINT64_MAX,
                                 .chunk_bytes = 20 + below(400),
                                 .slice_bytes = one_in(3) ? 20 + below(100) : SIZE_MAX};
  for (std::size_t index = 0; index < count; ++index) settings.peers.push_back(letter_at(index));
  const engine::Settings engine_settings{
      .syncs_always = !one_in(4),
      .max_memory = one_in(4) ? keyspace::Keyspace("").footprint().all + 2000 + below(6000) : 0,
      .eviction = *std::ranges::find(keyspace::kEvictionPolicies, "volatile-random",
                                     &keyspace::EvictionPolicy::name),
      .max_dormant = one_in(6) ? below(100) : UINT64_MAX,
      .slice = one_in(2) ? keyspace::Keyspace::kSlice : 1 + below(3)};
  const bool is_chain = !world_.broker && !changes_members_ && one_in(4);
  for (std::size_t index = 0; index < count; ++index) {
    settings.name = letter_at(index);
    Machine& machine = world_.add(settings);
    machine.engine_settings = engine_settings;
    start(machine);
    for (std::size_t other = 0; is_chain && other + 1 < index; ++other)
      unwired_.insert({{letter_at(index), letter_at(other)}, {letter_at(other), letter_at(index)}});
  }
  world_.blocked = unwired_;
}

void HomeSimulation::start(Machine& machine) {
  machine.skew = one_in(2) ? 0 : time_below(4000) - 2000;
  machine.pace = 96 + static_cast<int>(below(9));
  world_.start(machine);
  note(machine, "starts");
}

Etcd::Fate HomeSimulation::fate_of(const Machine& machine,
                                   const replication::ArbiterRequest& request) {
  switch (etcd_lines_[machine.name()]) {
    case EtcdLine::sound:
      return {.there = one_in(4) ? time_below(100) : 0};
    case EtcdLine::slow:
      return {.there = time_below(request.swap ? 8000 : 1000), .back = time_below(2000)};
    case EtcdLine::lossy:
      return {.arrives = !request.swap && one_in(5), .back = 2000 + time_below(900)};
    case EtcdLine::cut:
      break;
  }
  return {.arrives = false};
}

// Most of what can go wrong is at a home.
Machine& HomeSimulation::home_or_any() {
  for (Machine& machine : world_.machines) {
    if (machine.is_up() && machine.keyspace().routes().is_home_to_any() && one_in(2))
      return machine;
  }
  return any_machine();
}

void HomeSimulation::act() {
  Machine& machine = any_machine();
  const std::uint64_t choice = below(400);
  if (choice < 60) {
    world_.run_smoothly(one_in(2) ? time_below(50) : time_below(500),
                        1 + static_cast<int>(below(8)));
  } else if (choice < 63) {
    disturb(home_or_any());
  } else if (choice < 64) {
    mend();
  } else if (!machine.is_up()) {
    if (choice < 70) start(machine);
  } else if (machine.is_frozen) {
    if (choice < 70) world_.thaw(machine);
    if (choice < 67) note(machine, "commands", clients_.act(machine));
  } else if (choice < 140) {
    note(machine, "commands", clients_.act(machine));
  } else if (choice < 200) {
    machine.sync(one_in(3) ? machine.disk.durable() +
                                 below(machine.disk.end() - machine.disk.durable() + 1)
                           : machine.disk.end());
  } else if (choice < 280) {
    world_.turn(machine);
  } else if (choice < 360) {
    deliver();
  } else if (choice < 375) {
    if (machine.advance_checkpoint()) note(machine, "checkpoints");
  } else if (choice < 394) {
    machine.keyspace().page_out().step(keyspace::PageOut::Which::all, machine.keyspace().now());
  } else if (choice < 399) {
    order(machine);
  } else if (changes_members_) {
    change_members(machine);
  }
}

void HomeSimulation::deliver() {
  for (Machine& machine : world_.machines) {
    if (!world_.broker || world_.is_cut_off(machine) || machine.is_frozen) continue;
    world_.broker->upload(machine, below(8));
    world_.broker->download(machine, static_cast<replication::hub::Lane>(below(4)), below(30));
  }
  for (Connection& connection : world_.connections) {
    for (Pipe& pipe : connection.pipes) {
      while (one_in(2) && world_.deliver(pipe)) continue;
    }
  }
}

void HomeSimulation::order(Machine& machine) {
  if (!machine.is_ready() || machine.ledger().level() < keyspace::kTopLevel) return;
  const bool overlaps = !clients_.expects_one_home && one_in(10);
  replication::HomeOrder order{.prefix = {0, HomeClients::kPrefixes.at(below(4) / 3)},
                               .has_home = !one_in(8)};
  if (overlaps) order.prefix.text = one_in(2) ? "p" : "p:x";
  order.is_forced = order.has_home && may_force_ && one_in(2);
  const std::vector<replication::Peer>& peers = machine.ledger().peers();
  if (order.has_home && !peers.empty() && (clients_.expects_one_home || !one_in(4)))
    order.standby = peers[below(peers.size())].name;
  note(machine, order.is_forced ? "orders by force" : "orders",
       fmt::format("{} {} {}", order.has_home ? "set" : "del", order.prefix.text, order.standby));
  machine.replica().homes().order(std::move(order));
}

void HomeSimulation::disturb(Machine& machine) {
  if (!machine.is_up()) return;
  const Machine& other = any_machine();
  const std::uint64_t choice = below(10);
  if (choice < 2) {
    note(machine, "crashes");
    world_.kill(machine);
    if (one_in(3)) start(machine);
  } else if (choice == 2) {
    note(machine, "freezes");
    machine.is_frozen = true;
  } else if (choice == 3) {
    note(machine, "one-way partitions", other.name());
    world_.blocked.insert({machine.name(), other.name()});
  } else if (choice < 7) {
    note(machine, "isolations");
    world_.isolate(machine);
    etcd_lines_[machine.name()] = static_cast<EtcdLine>(below(4));
  } else if (choice == 7) {
    note(machine, "troubles with etcd");
    etcd_lines_[machine.name()] = static_cast<EtcdLine>(1 + below(3));
  } else if (choice == 8) {
    note(machine, "pauses", other.name());
    machine.replica().pause(other.name(), true);
  } else if (one_in(2) && !machine.is_frozen) {
    note(machine, "disk failures");
    world_.front.reset(machine);
    world_.fail_disk(machine);
  } else if (world_.broker) {
    note(machine, "resets");
    world_.broker->disconnect(machine);
  } else if (!world_.connections.empty()) {
    note(machine, "resets");
    World::reset(world_.connections.front());
  }
}

// The first machine is never retired, so that there is always a cluster.
void HomeSimulation::change_members(Machine& machine) {
  if (!machine.is_ready() || machine.is_halted() || retired_.contains(machine.name())) return;
  const std::string& other = any_machine().name();
  if (one_in(2) && world_.machines.size() < kMostHomeMachines) {
    replication::Settings settings = machine.settings;
    settings.name = letter_at(world_.machines.size());
    settings.peers.clear();
    settings.joins = true;
    note(machine, "joins", settings.name);
    machine.replica().add_member(settings.name, "");
    world_.add(settings).engine_settings = machine.engine_settings;
  } else if (other != "a" &&
             std::ranges::count(machine.ledger().peers(), other, &replication::Peer::name) > 0) {
    note(machine, "retirements", other);
    machine.replica().retire_member(other);
    retired_.insert(other);
  }
}

void HomeSimulation::mend() {
  note(world_.machines.front(), "heals");
  world_.blocked = unwired_;
  etcd_lines_.clear();
  for (Machine& machine : world_.machines) {
    if (machine.is_up()) machine.replica().pause(std::nullopt, false);
  }
}

}  // namespace joinery::simulator
