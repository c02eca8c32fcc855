#pragma once

// Start here. A home is the one member that runs the commands on a prefix's keys. The keys are
// ordinary cells, and replicate as ever.
//
//   ledger/home_table  the terms and stances; ledger/ledger_homes, which writes count under them
//   arbiter            etcd's titles, and so the leases
//   probes             what a member holds, and whether a home lives
//   standby, tenure    this node as a home: when it may serve, and when a reply may leave
//   succession         how it comes to open a term
//   copier             for a member whose cells were not the opener's
//   homes              starts and ends those; homes_routes.cpp says where each command goes

#include "replication/homes/copier.hpp"
#include "replication/homes/succession.hpp"

namespace joinery::replication {

/// Every prefix that has ever had a home counts, since its last term is kept.
inline constexpr std::size_t kMaxPrefixes = 4096;
inline constexpr std::size_t kMaxPrefixBytes = 256;

/// A home, as this node sees it.
struct HomeStatus {
  Prefix prefix;
  Term term;
  keyspace::Route route;
  std::optional<bool>
      is_standby_in_step;  ///< Only the home knows, and with an arbiter the standby.

  [[nodiscard]] bool is_served() const { return route.to < keyspace::Route::To::later; }
};

/// One member's part in all the homes.
class Homes {
 public:
  explicit Homes(Core& core) : core_(core) {}
  Homes(const Homes&) = delete;
  Homes& operator=(const Homes&) = delete;

  /// Once the ledger is loaded.
  void start();

  /// The outcome is filled in later. This node is to be the home, or is the home that is to end.
  std::shared_ptr<const OrderOutcome> order(HomeOrder order);

  /// For a command that has just run, on a prefix whose route is here.
  keyspace::Ticket ticket(const Prefix& prefix) { return tenures_.at(prefix).ticket(); }
  /// Call it when the open batch is sealed, so that the tickets so far wait for no later one.
  void end_rounds() {
    for (auto& entry : tenures_) entry.second.end_round();
  }
  /// It changes when tickets have been cleared or lost.
  [[nodiscard]] std::uint64_t clearances() const { return clearances_; }

  /// Returns whether there is more to do at once. A node that may not serve also opens no term.
  bool work(bool may_serve);

  [[nodiscard]] bool holds_up_forgetting() const { return copier_.is_any_awaited(); }
  Arbiter& arbiter() { return arbiter_; }
  std::vector<HomeStatus> statuses();

 private:
  [[nodiscard]] const HomeTable& table() const { return core_.ledger.homes(); }
  Tenure* tenure_of(const Prefix& prefix);

  void take_packets();
  void take(const Packet& packet, const HandoverRequest& request);
  void follow_table();
  void log_changes();
  void keep_tenures();
  void begin_successions();
  [[nodiscard]] bool has_unused_title(const Prefix& prefix, const Term& term);
  [[nodiscard]] bool should_fail_over(const Prefix& prefix, const Term& term);
  void step_successions();
  void declare();
  [[nodiscard]] bool owes_acknowledgement() const;

  void set_routes();
  keyspace::Route route_of(const Prefix& prefix, const Term& term);
  void tell_troubles();
  void take(const Packet& packet, Troubles troubles);
  void wait_at_most(Milliseconds patience, const Prefix& prefix, keyspace::Route& route);

  Core& core_;
  Arbiter arbiter_{core_.env};
  Probes probes_{core_};
  Copier copier_{core_, probes_};
  PrefixMap<Tenure> tenures_;
  PrefixMap<Succession> successions_;

  bool may_serve_ = false;
  bool has_table_changed_ = true;  // Since this node last looked at its stance.
  bool has_spare_archives_ = true;
  std::uint64_t clearances_ = 0;
  Milliseconds next_review_ = 0;
  PrefixMap<Milliseconds> unserved_since_;
  PrefixMap<std::pair<std::string, Milliseconds>> troubles_;  // Other homes', and until when.
  Milliseconds next_troubles_ = 0;
  PrefixMap<Stamp> logged_terms_;
};

}  // namespace joinery::replication
