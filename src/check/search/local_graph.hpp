#pragma once

#include "check/search/numbering.hpp"
#include "check/search/views.hpp"

#include <limits>
#include <span>
#include <vector>

namespace joinery::checker {

/// What single replicas do, on small integers.
///
/// A node is one replica's state and view; a state of the whole system is a node for each replica.
/// What an event does to a node is worked out once, and the subject is asked only if it has not
/// been asked about that event on those states, under whatever views. In an event here, a delivery
/// names its write by its number in `Views`.
///
/// If the subject reads its wall clock, what an event does also depends on the time, which is the
/// number of updates in the whole system.
class LocalGraph {
 public:
  static constexpr Id kUnknown = std::numeric_limits<Id>::max();
  static constexpr Id kUnsupported = kUnknown - 1;

  struct Node {
    Id state = 0;
    Id view = 0;
    Id value = 0;
    std::uint8_t updates = 0;  ///< That its own replica has made.
    bool breaks_spec = false;
  };

  /// Thrown by `learn`, if the graph was made for a subject that does not read its clock.
  struct ReadsTheClock {};

  LocalGraph(const Rules& rules, bool is_timed)
      : rules_(rules), is_timed_(is_timed), views_(rules) {}

  /// The nodes of replicas that have seen nothing.
  std::vector<Id> start(const Answer& answer);

  [[nodiscard]] const Node& node(Id number) const { return nodes_[number]; }
  [[nodiscard]] const Views& views() const { return views_; }

  /// The node that the event takes its replica to, if that has been worked out.
  [[nodiscard]] Id known_result(std::span<const Id> system, const Event& event) const {
    const Table& results = at(system).node_results;
    const auto found = results.find(node_key(system, event));
    return found == results.end() ? kUnknown : found->second;
  }

  /// Returns true, once, for an event that the subject has to be asked about. `learn` must follow.
  bool claim_question(std::span<const Id> system, const Event& event);

  /// Takes the answer to a history that reaches the system, and ends with the event. Throws
  /// `UnreliableStates` if the answer contradicts what the search assumes.
  void learn(std::span<const Id> system, const Event& event, const Answer& answer);

  /// Like `known_result`, for any event whose answer has been learnt.
  Id result(std::span<const Id> system, const Event& event);

  /// Holds the nodes that are new since the last call to the spec.
  void judge_new_nodes(std::size_t jobs);

  /// Makes the deliveries of a history from that system name events, as a scenario's do. All but
  /// its last event must have known results.
  void name_deliveries(std::vector<Id> system, History& history) const;

  [[nodiscard]] std::size_t bytes() const;

 private:
  using Table = boost::unordered_flat_map<std::uint64_t, Id>;

  // What has been learnt of events at one time.
  struct Moment {
    Table deltas;  // By the state and the update that make one.
    Table state_results;
    Table node_results;
  };

  [[nodiscard]] std::size_t time_of(std::span<const Id> system) const {
    std::size_t updates = 0;
    for (const Id node : system.first(is_timed_ ? system.size() : 0))
      updates += nodes_[node].updates;
    return updates;
  }
  [[nodiscard]] const Moment& at(std::span<const Id> system) const {
    return moments_[time_of(system)];
  }
  Moment& at(std::span<const Id> system) { return moments_[time_of(system)]; }

  static std::uint64_t key(Id subject, Event::Kind kind, Id operand) {
    return paired(subject, (operand << 3U) | static_cast<Id>(kind));
  }

  static std::uint64_t node_key(std::span<const Id> system, const Event& event) {
    const Id operand = event.kind == Event::Kind::sync ? system[event.operand] : event.operand;
    return key(system[event.replica], event.kind, operand);
  }

  [[nodiscard]] std::uint64_t state_key(std::span<const Id> system, const Event& event) const;
  Id number_state(std::size_t replica, const Answer& answer);
  Id number_node(Id state, Id view, int updates);
  Id view_after(std::span<const Id> system, const Event& event);

  const Rules& rules_;
  bool is_timed_;
  Views views_;
  Numbering<char> states_;  // Each starts with its replica's number.
  Numbering<char> values_;
  std::vector<Id> value_of_state_;
  std::vector<Moment> moments_{kMaxHistory + 1};
  Id deltas_ = 0;

  std::vector<Node> nodes_;
  std::size_t judged_ = 0;
  Table node_numbers_;
};

}  // namespace joinery::checker
