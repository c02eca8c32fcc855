#pragma once

#include "simulator/homes/home_world.hpp"
#include "simulator/homes/log_history.hpp"

namespace joinery::simulator {

/// Clients of the prefixes that may have homes, and what they may expect. Each throws `Violation`.
class HomeClients {
 public:
  static constexpr std::array kPrefixes{"p:", "q:"};

  HomeClients(HomeWorld& world, keyspace::Random& random) : world_(world), random_(random) {}

  /// Sends one command from that machine, and says which.
  std::string act(Machine& machine);

  /// Reads or appends to a prefix's log, which is left alone while it has no home. An append
  /// follows a write to a key with no home, as the release of a lock does. Whoever sees it must see
  /// that too.
  std::shared_ptr<Operation> use_log(Machine& machine, const std::string& prefix, bool appends);

  /// No increment that was acknowledged is lost, and none counts twice.
  void check_counts(Machine& machine) const;

  /// Whether to require that no home serves after a later one has begun to.
  bool expects_one_home = false;
  std::uint64_t answers = 0;

 private:
  struct Count {
    std::int64_t acknowledged = 0;
    std::int64_t made = 0;
  };

  struct Keys {
    LogHistory log;
    std::map<std::string, Stamp> items;  // With the era in which each was appended.
    Stamp latest_term;
    Count count;
  };

  void count(Machine& machine, const std::string& prefix);
  void write_wildly(keyspace::Key& key, Milliseconds now, bool may_reset);
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  HomeWorld& world_;
  keyspace::Random& random_;
  std::map<std::string, Keys> keys_;
  std::uint64_t last_item_ = 0;
};

}  // namespace joinery::simulator
