#pragma once

#include "simulator/message_audit.hpp"
#include "simulator/tally.hpp"
#include "simulator/workload.hpp"
#include "simulator/world.hpp"

namespace joinery::simulator {

/// One seed's story: a cluster is written to while all goes wrong, and then left to heal.
class Simulation {
 public:
  Simulation(std::uint64_t seed, bool is_traced, Tally& tally);

  /// Throws `Violation`.
  void run();

 private:
  // What the operator knows of a machine.
  struct Record {
    bool is_retired = false;
    Head acknowledged;  // The last batch for which clients have had their replies.
    std::optional<Disk> backup;
  };

  void found_cluster();
  void act();
  void observe(Machine& machine);
  void advance_checkpoint(Machine& machine);
  void page_out(Machine& machine);
  void write(Machine& machine);
  void sync(Machine& machine);
  void deliver();
  void disturb_network();
  void disturb_broker(Broker& broker);
  void disturb(Machine& machine);
  void change_program(Machine& machine);
  void operate(Machine& machine);
  void start(Machine& machine);
  void check(Machine& machine);

  void heal();
  void repair();
  void rejoin_those_misled();
  void rejoin(Machine& machine);
  [[nodiscard]] std::vector<Machine*> members();
  std::optional<std::string> disagreement();

  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  bool one_in(std::uint64_t count) { return below(count) == 0; }
  Machine& any_machine() { return world_.machines[below(world_.machines.size())]; }
  void note(const Machine& machine, const std::string& kind, const std::string& detail = "");

  keyspace::Random random_;
  bool is_traced_;
  Tally& tally_;
  World world_;
  Workload workload_;
  MessageAudit messages_;
  std::map<std::string, Record> records_;
  decltype(World::blocked) unwired_;  // Pairs that never have a link.
  bool has_operator_ = false;
  bool has_old_programs_ = false;
  bool is_paged_at_random_ = false;
  std::optional<std::pair<ReplicaId, replication::RunId>>
      rolled_back_;  // Who, and its last run before.
};

}  // namespace joinery::simulator
