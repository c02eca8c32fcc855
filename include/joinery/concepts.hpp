#pragma once

#include <concepts>
#include <cstddef>
#include <functional>

namespace joinery {

class LamportClock;

/// A state that holds no stamps, and so merges without a clock.
template <class State>
concept Unstamped = requires(State& state, const State& other) {
  { state.merge(other) } -> std::same_as<bool>;
};

/// A state that holds stamps. It merges only beside the replica's clock, which sees them.
template <class State>
concept Stamped = requires(State& state, const State& other, LamportClock& clock) {
  { state.merge(other, clock) } -> std::same_as<bool>;
};

/// A replicated state.
///
/// A new one is empty. `merge` is commutative, associative and idempotent, and returns whether it
/// changed anything. An update returns its delta: a small state of the same type which, merged
/// anywhere, has the update's effect.
template <class State>
concept Mergeable = std::semiregular<State> && (Unstamped<State> || Stamped<State>);

/// An `OrSet`, an `MvRegister`, a flag or an `OrMap`: the types that name each write by a dot.
template <class State>
concept DottedType = requires { typename State::Store; };

/// What a set can hold.
template <class T>
concept Hashable = std::copyable<T> && std::equality_comparable<T> && requires(const T& value) {
  { std::hash<T>{}(value) } -> std::convertible_to<std::size_t>;
};

/// What a map can be keyed by.
template <class T>
concept Ordered = std::copyable<T> && std::totally_ordered<T>;

namespace detail {

/// How a type is encoded. Each type befriends its own.
template <class State>
struct Format;

struct Assembler;

}  // namespace detail
}  // namespace joinery
