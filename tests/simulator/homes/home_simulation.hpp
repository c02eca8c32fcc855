#pragma once

#include "simulator/homes/home_clients.hpp"
#include "simulator/tally.hpp"

namespace joinery::simulator {

/// One seed's story of homes: they are set, moved, forced and removed under clients while all goes
/// wrong, and the cluster is then left to heal.
class HomeSimulation {
 public:
  HomeSimulation(std::uint64_t seed, bool is_traced, Tally& tally);

  /// Throws `Violation`.
  void run();

 private:
  enum class EtcdLine : std::uint8_t { sound, slow, lossy, cut };

  void found_cluster();
  Etcd::Fate fate_of(const Machine& machine, const replication::ArbiterRequest& request);
  void act();
  void deliver();
  void order(Machine& machine);
  void disturb(Machine& machine);
  void change_members(Machine& machine);
  void start(Machine& machine);
  void mend();

  void heal();
  void repair(bool may_force);
  std::optional<std::string> trouble_at(Machine& member);
  std::optional<std::string> disagreement();
  std::vector<Machine*> members();

  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  Milliseconds time_below(std::uint64_t limit) { return static_cast<Milliseconds>(below(limit)); }
  bool one_in(std::uint64_t count) { return below(count) == 0; }
  Machine& any_machine() { return world_.machines[below(world_.machines.size())]; }
  Machine& home_or_any();
  void note(const Machine& machine, const std::string& kind, const std::string& detail = "");

  keyspace::Random random_;
  bool is_traced_;
  Tally& tally_;
  HomeWorld world_;
  HomeClients clients_{world_, random_};
  decltype(World::blocked) unwired_;
  std::map<std::string, EtcdLine> etcd_lines_;
  std::set<std::string> retired_;
  bool has_etcd_ = false;
  bool may_force_ = false;
  bool changes_members_ = false;
};

}  // namespace joinery::simulator
