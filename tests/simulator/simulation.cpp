// What goes wrong. healing.cpp has what comes after.

#include "simulator/simulation.hpp"

namespace joinery::simulator {
namespace {

constexpr std::size_t kMaxMachines = 7;
constexpr Milliseconds kYear = 31'536'000'000;

std::string name_at(std::size_t index) { return std::string(1, static_cast<char>('a' + index)); }

bool is_batch(const std::string& bytes) {
  const replication::Message message = replication::read_message(bytes);
  const auto* data = std::get_if<replication::Data>(&message);
  return data != nullptr &&
         std::holds_alternative<replication::Batch>(replication::read_entry(data->entry.bytes));
}

}  // namespace

Simulation::Simulation(std::uint64_t seed, bool is_traced, Tally& tally)
    : random_(seed), is_traced_(is_traced), tally_(tally), workload_(random_) {
  if (seed % 2 == 1) world_.broker.emplace(one_in(3) ? 100 + below(200) : SIZE_MAX);
  workload_.uses_typed_keys = seed % 6 >= 4;
  ++tally_[world_.broker ? "clusters with a hub" : "clusters with links"];
  world_.on_step = [this](Machine& machine) { observe(machine); };
  world_.on_notice = [this](const Machine& machine, const std::string& text) {
    if (text.starts_with("the snapshot is loaded")) ++tally_["snapshots"];
    if (text.starts_with("data from")) ++tally_["holds for the future"];
    if (text.find("and is followed") != std::string::npos) ++tally_["clock steps followed"];
    if (is_traced_) fmt::print("{:>7} {}   logs: {}\n", world_.now(), machine.name(), text);
  };
}

void Simulation::note(const Machine& machine, const std::string& kind, const std::string& detail) {
  ++tally_[kind];
  if (is_traced_) fmt::print("{:>7} {} {}: {}\n", world_.now(), machine.name(), kind, detail);
}

void Simulation::observe(Machine& machine) {
  for (std::size_t left = workload_.observe(machine); left > 0; --left) note(machine, "expiries");
  tally_["messages delivered"] += messages_.deliver(machine);
}

void Simulation::run() {
  found_cluster();
  for (std::uint64_t left = 300 + below(1500); left > 0; --left) act();
  heal();
}

void Simulation::found_cluster() {
  const std::size_t count = 2 + std::min(below(kMaxMachines - 1), below(kMaxMachines));
  replication::Settings settings{.max_journal = one_in(2) ? 500 + below(3000) : UINT64_MAX,
                                 .max_clock_skew = one_in(2) ? 1000 : 60'000,
                                 .chunk_bytes = 1 + below(60),
                                 .slice_bytes = one_in(2) ? 20 + below(100) : SIZE_MAX};
  for (std::size_t index = 0; index < count; ++index) settings.peers.push_back(name_at(index));
  const engine::Settings engine_settings{
      .clock_mode = one_in(5) ? keyspace::ClockMode::logical : keyspace::ClockMode::hybrid,
      .syncs_always = !one_in(4),
      .max_memory = one_in(3) ? keyspace::Keyspace("").footprint().all + 200 + below(2500) : 0,
      .eviction =
          keyspace::kEvictionPolicies.at(one_in(3) ? 0 : below(keyspace::kEvictionPolicies.size())),
      .max_dormant = one_in(6) ? below(100) : UINT64_MAX,
      .slice = one_in(4) ? keyspace::Keyspace::kSlice : 1 + below(2),
      .checkpoint_slack = one_in(2) ? engine::CheckpointSlack{} : engine::CheckpointSlack{0, 0}};
  has_operator_ = one_in(2);
  has_old_programs_ = one_in(3);
  is_paged_at_random_ = !one_in(3);
  const std::uint64_t shape =
      has_operator_ || world_.broker ? 0 : below(3);  // A mesh, a chain or a star.

  for (std::size_t index = 0; index < count; ++index) {
    settings.name = name_at(index);
    settings.top_level =
        has_old_programs_ && (index == 0 || one_in(3)) ? keyspace::Level::one : keyspace::kTopLevel;
    Machine& machine = world_.add(settings);
    machine.engine_settings = engine_settings;
    start(machine);
    for (std::size_t other = 0; other < index; ++other) {
      if ((shape == 1 && other + 1 != index) || (shape == 2 && other != 0)) {
        unwired_.insert({{name_at(index), name_at(other)}, {name_at(other), name_at(index)}});
      }
    }
  }
  world_.blocked = unwired_;
}

void Simulation::act() {
  Machine& machine = any_machine();
  const std::uint64_t choice = below(220);
  if (!machine.is_up()) {
    if (choice < 20) start(machine);
  } else if (choice < 25) {
    write(machine);
  } else if (choice < 60) {
    sync(machine);
  } else if (choice < 95) {
    world_.turn(machine);
  } else if (choice < 145) {
    deliver();
  } else if (choice < 157) {
    world_.advance(static_cast<Milliseconds>(below(one_in(10) ? 2000 : 50)));
  } else if (choice < 167) {
    Machine& other = any_machine();
    world_.dial(machine, other);
  } else if (choice < 182) {
    advance_checkpoint(machine);
  } else if (choice < 188) {
    check(machine);
  } else if (choice < 191) {
    world_.run_smoothly(25);
  } else if (choice < 195) {
    disturb_network();
  } else if (choice < 198) {
    disturb(machine);
  } else if (choice < 200) {
    if (has_operator_) operate(machine);
  } else if (choice < 215) {
    if (is_paged_at_random_) page_out(machine);
  } else if (has_old_programs_) {
    change_program(machine);
  }
}

void Simulation::page_out(Machine& machine) {
  keyspace::Keyspace& keys = machine.keyspace();
  for (std::uint64_t left = 1 + below(4); left > 0; --left)
    keys.page_out().step(keyspace::PageOut::Which::all, keys.now());
  if (one_in(20)) machine.disk.tombstones.is_full = machine.disk.expired.is_full = one_in(3);
}

// An operator installs the new program, goes back to the old one, or tries to raise the level.
void Simulation::change_program(Machine& machine) {
  const bool is_old = machine.settings.top_level == keyspace::Level::one;
  const bool has_risen = std::ranges::any_of(world_.machines, [](const Machine& each) {
    return each.disk.level() > keyspace::Level::one;
  });
  if (is_old || (!has_risen && one_in(20))) {
    note(machine, is_old ? "programs upgraded" : "programs taken back");
    world_.crash(machine);
    machine.settings.top_level = is_old ? keyspace::kTopLevel : keyspace::Level::one;
    start(machine);
  } else if (machine.ledger().level() < keyspace::kTopLevel &&
             !machine.engine().refusal(engine::Access::write) && !machine.is_halted() &&
             !machine.replica().levels().upgrade()) {
    note(machine, "levels raised");
    observe(machine);
  }
}

// With no slack, the engine takes each checkpoint along by itself, as fast as the disk lets it.
void Simulation::advance_checkpoint(Machine& machine) {
  if (machine.engine_settings.checkpoint_slack.while_idle != 0) {
    if (machine.advance_checkpoint()) note(machine, "checkpoints");
  } else if (one_in(20)) {
    machine.engine().checkpoints().request();
  } else if (machine.engine().checkpoints().is_running()) {
    note(machine, "steps of checkpoints in the background");
    machine.disk.allow_chunks(1 + below(20));
  }
}

// Several writes with no turn between are a transaction.
void Simulation::write(Machine& machine) {
  const auto refusal =
      machine.engine().refusal(one_in(2) ? engine::Access::grow : engine::Access::write);
  if (!refusal && (!machine.is_ready() || machine.disk.failure()))
    throw Violation("{} takes a write that it cannot keep", machine.name());
  if (machine.engine_settings.max_memory != 0) world_.turn(machine);  // It may have made room.
  if (refusal) {
    note(machine, "refusals with " + refusal->substr(0, refusal->find(' ')));
    return;
  }
  if (!machine.is_ready()) return;  // In that turn it began to load a snapshot.
  do {
    const std::string done = one_in(4) ? workload_.write_wildly(machine) : workload_.write(machine);
    note(machine, done.empty() ? "writes that had to wait" : "writes", done);
  } while (one_in(4));
  if (workload_.uses_typed_keys && machine.settings.top_level > keyspace::Level::one && one_in(2))
    note(machine, "uses of pub/sub", messages_.act(machine, random_));
  machine.engine().after_write();
  if (machine.engine_settings.max_memory != 0 || !one_in(4)) world_.turn(machine);
}

void Simulation::sync(Machine& machine) {
  const Position unsynced = machine.disk.end() - machine.disk.durable();
  machine.sync(machine.disk.durable() + (one_in(3) ? below(unsynced + 1) : unsynced));
  records_[machine.name()].acknowledged =
      head_in(machine.ledger().durable().durable, machine.ledger().writer());
  world_.turn(machine);
}

void Simulation::deliver() {
  for (Machine& machine : world_.machines) {
    if (!world_.broker || world_.is_cut_off(machine)) continue;
    world_.broker->upload(machine, below(8));
    world_.broker->download(machine, static_cast<replication::hub::Lane>(below(4)), below(30));
  }
  for (Connection& connection : world_.connections) {
    for (Pipe& pipe : connection.pipes) {
      if (!one_in(2)) continue;
      if (!pipe.in_flight.empty() && one_in(20) && is_batch(pipe.in_flight.front())) {
        pipe.in_flight.push_back(pipe.in_flight.front());
        ++tally_["repeats"];
      }
      while (world_.deliver(pipe) && !one_in(3)) continue;
    }
  }
}

void Simulation::disturb_network() {
  const Machine& from = any_machine();
  const Machine& to = any_machine();
  const std::uint64_t choice = below(6);
  if (world_.broker && one_in(2)) {
    disturb_broker(*world_.broker);
  } else if (choice < 2) {
    world_.blocked.insert({from.name(), to.name()});
    note(from, "one-way partitions", to.name());
  } else if (choice == 2) {
    for (const Machine& other : world_.machines) {
      world_.blocked.insert({{from.name(), other.name()}, {other.name(), from.name()}});
    }
    note(from, "isolations");
  } else if (choice == 3 && !world_.connections.empty()) {
    Connection& connection =
        *std::next(world_.connections.begin(), std::ptrdiff_t(below(world_.connections.size())));
    note(*connection.pipes[0].from, "resets", connection.pipes[0].to->name());
    World::reset(connection);
  } else {
    world_.blocked = unwired_;
    note(from, "heals");
  }
}

void Simulation::disturb_broker(Broker& broker) {
  Machine& machine = any_machine();
  const std::uint64_t choice = below(8);
  if (choice < 2 || broker.size() == 0) {
    note(machine, "resets");
    broker.disconnect(machine);
  } else if (choice < 4) {
    note(machine, "posts lost");
    broker.lose(broker.size() - 1 - below(std::min<std::size_t>(broker.size(), 10)));
  } else if (choice < 6) {
    note(machine, "repeats");
    broker.repeat(broker.size() - 1 - below(std::min<std::size_t>(broker.size(), 40)));
  } else if (choice == 6) {
    note(machine, "purges");
    broker.lose_oldest(one_in(2) ? SIZE_MAX : below(broker.size()));
  } else {
    note(machine, "hubs lost");
    for (Machine& each : world_.machines) broker.disconnect(each);
    broker.replace();
  }
}

void Simulation::disturb(Machine& machine) {
  const std::uint64_t choice = below(7);
  if (choice == 6) {
    note(machine, "disk failures");
    world_.fail_disk(machine);
    observe(machine);
    check(machine);
  } else if (choice < 3) {
    // Some of what was not synced may have reached the disk anyway.
    if (one_in(3))
      machine.disk.sync(machine.disk.durable() +
                        below(machine.disk.end() - machine.disk.durable() + 1));
    note(machine, "crashes");
    world_.crash(machine);
    if (one_in(2)) start(machine);
  } else if (choice == 3) {
    machine.skew = one_in(3) ? kYear : static_cast<Milliseconds>(below(6000)) - 4000;
    note(machine, "clock jumps", std::to_string(machine.skew));
  } else {
    const bool is_paused = one_in(3);
    machine.replica().pause(std::nullopt, is_paused);
    if (is_paused) note(machine, "pauses");
    const auto& peers = machine.ledger().peers();
    if (is_paused && !peers.empty()) machine.replica().push(peers[below(peers.size())].name, 1000);
  }
}

// The first machine is never retired or rolled back, so that there is always a cluster.
void Simulation::operate(Machine& machine) {
  Record& record = records_[machine.name()];
  if (!machine.is_ready() || machine.is_halted() || record.is_retired) return;
  const std::vector<replication::Peer> peers = machine.ledger().peers();
  const bool is_first = &machine == &world_.machines.front();
  const std::uint64_t choice = below(8);
  if (choice == 0 && world_.machines.size() < kMaxMachines) {
    replication::Settings settings = machine.settings;
    settings.name = name_at(world_.machines.size());
    settings.peers.clear();
    settings.joins = true;
    note(machine, "joins", settings.name);
    machine.replica().add_member(settings.name, "");
    world_.add(settings).engine_settings = machine.engine_settings;
  } else if (choice == 1 && !peers.empty()) {
    const std::string& name = peers[below(peers.size())].name;
    if (name == world_.machines.front().name()) return;
    note(machine, "retirements", name);
    machine.replica().retire_member(name);
    records_[name].is_retired = true;
  } else if (!record.backup) {
    record.backup.emplace(machine.disk).lose_unsynced();
  } else if (!is_first && !rolled_back_) {
    note(machine, "rollbacks");
    rolled_back_ = {machine.ledger().writer(), machine.ledger().run()};
    world_.crash(machine);
    machine.disk = *record.backup;
    record.acknowledged = {};
    start(machine);
  }
}

void Simulation::start(Machine& machine) {
  machine.skew = one_in(2) ? 0 : static_cast<Milliseconds>(below(4000)) - 2000;
  world_.start(machine);
  note(machine, "starts", fmt::format("its clock {} ms ahead", machine.skew));
  if (!machine.is_ready()) return;
  observe(machine);
  check(machine);

  const ReplicaId& writer = machine.ledger().writer();
  if (!workload_.model().includes(head_in(machine.ledger().applied(), writer),
                                  records_[machine.name()].acknowledged)) {
    throw Violation("{} has lost a write that it had acknowledged to a client", machine.name());
  }
  if (rolled_back_ && rolled_back_->first == writer) return;
  for (Machine& other : world_.machines) {
    const replication::Ack* ack =
        other.is_up() ? other.replica().reports().ack_of(writer) : nullptr;
    if (ack != nullptr && !replication::covers(machine.ledger().applied(), ack->durable)) {
      throw Violation("{} has lost batches that it had acknowledged to {}", machine.name(),
                      other.name());
    }
  }
}

void Simulation::check(Machine& machine) {
  if (!machine.is_ready()) return;
  workload_.check(machine);
  if (machine.ledger().level() > machine.settings.top_level)
    throw Violation("{} holds an entry that its program cannot read", machine.name());
  ++tally_["checks against the model"];
  if (!machine.ledger().history().forgotten.empty()) ++tally_["checks after forgetting"];
}

}  // namespace joinery::simulator
