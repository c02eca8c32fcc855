#pragma once

#include <joinery/concepts.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

namespace joinery {

/// Lets any replicated state be reset. A reset beats every update that had not seen it. Concurrent
/// resets from one epoch open the same next epoch, so updates made after either survive.
///
/// The number and the state only ever change together. A newer number over the old state would
/// bring back what was reset, and the newer state under the old number would let a late message
/// undo the reset.
template <Mergeable State>
class Epoch {
 public:
  Epoch() = default;

  /// The length of the longest chain of resets that this replica has seen.
  [[nodiscard]] std::uint64_t number() const { return number_; }

  /// What has been written in this epoch.
  [[nodiscard]] const State& state() const { return state_; }

  /// Calls `change(state, arguments...)`, which makes one update and returns its delta, and returns
  /// that delta in this epoch. `change` is a member of `State` or a lambda:
  ///
  ///     counter.update(&GCounter::increment, "a", 5);
  template <class Change, class... Arguments>
    requires std::invocable<Change, State&, Arguments...>
  auto update(Change&& change, Arguments&&... arguments) {
    return in_this_epoch(
        std::invoke(std::forward<Change>(change), state_, std::forward<Arguments>(arguments)...));
  }

  /// Opens the next epoch with an empty state, and returns the delta. Throws
  /// `std::overflow_error`, and changes nothing, if there is no next one.
  Epoch reset() {
    if (number_ == std::numeric_limits<std::uint64_t>::max()) {
      throw std::overflow_error("the epoch would overflow: it has reached 2^64 - 1");
    }
    return *this = Epoch(number_ + 1, State());
  }

  bool merge(const Epoch& other)
    requires Unstamped<State>
  {
    return other.number_ >= number_ && join(other);
  }

  /// The clock sees the incoming stamps, whichever epoch they are from.
  bool merge(const Epoch& other, LamportClock& clock)
    requires Stamped<State>
  {
    if (other.number_ >= number_) return join(other, clock);
    State().merge(other.state_, clock);
    return false;
  }

  /// Over a dotted type: what this replica has seen, for a peer to pass to `missing`.
  [[nodiscard]] auto summary() const
    requires requires(const State& state) { state.summary(); }
  {
    return Epoch<decltype(state_.summary())>(number_, state_.summary());
  }

  /// Over a dotted type: the delta that brings a peer with that summary up to date.
  template <class Summary>
  [[nodiscard]] Epoch missing(const Epoch<Summary>& peer) const {
    if (peer.number() > number_) return {};
    return peer.number() < number_ ? *this : in_this_epoch(state_.missing(peer.state()));
  }

  friend bool operator==(const Epoch&, const Epoch&) = default;

 private:
  template <Mergeable>
  friend class Epoch;
  friend detail::Assembler;
  friend detail::Format<Epoch>;

  Epoch(std::uint64_t number, State state) : number_(number), state_(std::move(state)) {}

  // `other` is of this epoch or a later one.
  bool join(const Epoch& other, auto&... clock) {
    if (other.number_ == number_) return state_.merge(other.state_, clock...);
    State adopted;
    adopted.merge(other.state_, clock...);  // Not a copy, which the clock would not see.
    *this = Epoch(other.number_, std::move(adopted));
    return true;
  }

  [[nodiscard]] Epoch in_this_epoch(State delta) const { return {number_, std::move(delta)}; }

  // For an update that may be refused.
  [[nodiscard]] std::optional<Epoch> in_this_epoch(std::optional<State> delta) const {
    if (!delta) return std::nullopt;
    return in_this_epoch(std::move(*delta));
  }

  std::uint64_t number_ = 0;
  State state_;
};

}  // namespace joinery
