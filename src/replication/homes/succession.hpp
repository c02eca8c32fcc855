#pragma once

#include "replication/homes/tenure.hpp"

namespace joinery::replication {

/// What an operator asks of the member that is to be the home, or to end it.
struct HomeOrder {
  Prefix prefix;
  bool has_home = true;
  std::string standby;
  bool is_forced = false;
};

struct OrderOutcome {
  bool is_over = false;
  std::string error;  ///< With Redis's code. Empty if it has worked.
};

/// This node's attempt to open a new term for a prefix.
class Succession {
 public:
  enum class Cause : std::uint8_t {
    order,
    handover,  ///< The home has named this node.
    failover,
    unused_title,  ///< An earlier attempt got as far as the arbiter.
  };

  Succession(Core& core, Arbiter& arbiter, HomeOrder order, Cause cause);
  Succession(const Succession&) = delete;
  Succession& operator=(const Succession&) = delete;
  ~Succession() { end("TRYAGAIN the change was interrupted; see CRDT.HOME LIST"); }

  /// Takes it as far as it can go now. The tenure is this node's for the prefix, or null. The
  /// replica must be ready, and not merging.
  void step(Tenure* tenure);

  /// While all members are to stop writing to the prefix, the number of the proposal.
  [[nodiscard]] std::optional<std::uint64_t> proposal() const {
    return stage_ < Stage::opened ? proposal_ : std::nullopt;
  }
  [[nodiscard]] bool has_opened() const { return stage_ == Stage::opened; }
  [[nodiscard]] bool is_over() const { return stage_ == Stage::over; }
  [[nodiscard]] std::shared_ptr<const OrderOutcome> outcome() const { return outcome_; }

 private:
  enum class Stage : std::uint8_t {
    stopping,    // Until whoever writes to the prefix has stopped, or is passed over.
    claiming,    // Until the arbiter, if one is needed, has given it the title.
    outwaiting,  // Until any earlier lease has ended.
    opened,      // Until it serves.
    over,
  };

  [[nodiscard]] const HomeTable& table() const { return core_.ledger.homes(); }
  [[nodiscard]] std::vector<Stamp> current_terms() const;
  [[nodiscard]] Milliseconds age() const { return core_.env.now() - began_at_; }
  [[nodiscard]] bool is_leased() const;
  [[nodiscard]] bool takes_by_force() const { return order_.is_forced && !is_unopposed_; }

  // Each of these returns whether its stage is through, and otherwise says what it waits for.
  bool stop_writers(Tenure* tenure);
  bool has_cells();
  bool stop_all_members();
  bool is_alone_in_proposing();
  bool stop_home(const Term& old, Tenure* tenure);
  bool claim();
  [[nodiscard]] std::uint64_t least_number() const;
  bool may_replace(const Title& title);
  bool outwait();

  void open();
  void wait_until_served(const Tenure* tenure);
  bool wait_for(std::string what);
  bool end(std::string error);

  Core& core_;
  Arbiter& arbiter_;
  HomeOrder order_;
  Cause cause_;
  Stage stage_ = Stage::stopping;
  std::shared_ptr<OrderOutcome> outcome_ = std::make_shared<OrderOutcome>();
  Milliseconds began_at_ = core_.env.now();
  std::string awaited_;

  std::vector<Stamp> old_terms_ = current_terms();
  bool was_leased_ = false;
  std::optional<std::uint64_t> proposal_;
  Milliseconds next_request_ = 0;
  bool is_unopposed_ = false;  // The old home has stopped of its own accord.

  VersionVector held_;  // When the writers had stopped.
  Stamp term_;
  Arbiter::Request swap_;
  Title replaced_;
  Milliseconds claimed_at_ = 0;
  Milliseconds opened_at_ = 0;
};

}  // namespace joinery::replication
