#pragma once

// A way to make an arbitrary update to each type, for the tests that hold for all of them.

#include <joinery/encoding.hpp>
#include <joinery/epoch_counter.hpp>

#include <array>
#include <string>
#include <vector>

namespace joinery::samples {

using Tags = OrMap<std::string, OrSet<int>>;
using Tree = OrMap<int, OrMap<std::string, MvRegister<std::string>>>;
using Switches = OrMap<int, DisableWinsFlag>;

/// One name is too long to lie inside a ReplicaId.
inline const std::array<ReplicaId, 3> kReplicas{"a", "b", "a replica with a long name"};

/// Deals small numbers out of one arbitrary one.
class Dice {
 public:
  explicit Dice(unsigned seed) : rest_(seed) {}
  int roll(unsigned sides) { return static_cast<int>(std::exchange(rest_, rest_ / sides) % sides); }
  std::string word() { return {static_cast<char>('x' + roll(3))}; }

 private:
  unsigned rest_;
};

inline GCounter update(GCounter& state, LamportClock& clock, Dice& dice) {
  return state.increment(clock.replica(), dice.roll(4));
}

inline PnCounter update(PnCounter& state, LamportClock& clock, Dice& dice) {
  if (dice.roll(2) == 0) return state.increment(clock.replica(), dice.roll(4));
  return state.decrement(clock.replica(), dice.roll(4));
}

inline BoundedCounter update(BoundedCounter& state, LamportClock& clock, Dice& dice) {
  const int kind = dice.roll(3);
  const int amount = dice.roll(4);
  if (kind == 0) return state.increment(clock.replica(), amount);
  if (kind == 1) return state.decrement(clock.replica(), amount).value_or(BoundedCounter());
  const ReplicaId& to = kReplicas.at(static_cast<std::size_t>(dice.roll(3)));
  return state.transfer(clock.replica(), to, amount).value_or(BoundedCounter());
}

inline auto update(LwwRegister<std::string>& state, LamportClock& clock, Dice& dice) {
  return dice.roll(4) == 0 ? state.clear(clock) : state.set(clock, dice.word());
}

inline auto update(LwwMap<std::string, int>& state, LamportClock& clock, Dice& dice) {
  const std::string key = dice.word();
  return dice.roll(3) == 0 ? state.remove(clock, key) : state.put(clock, key, dice.roll(5) - 2);
}

inline auto update(GSet<int>& state, LamportClock& /*clock*/, Dice& dice) {
  return state.add(dice.roll(20));
}

inline auto update(TwoPhaseSet<std::string>& state, LamportClock& /*clock*/, Dice& dice) {
  return dice.roll(3) == 0 ? state.remove(dice.word()) : state.add(dice.word());
}

template <class Place>
auto update(OrSet<int, Place>& state, LamportClock& clock, Dice& dice) {
  const int element = dice.roll(16);
  if (dice.roll(40) == 39) return state.clear();
  return dice.roll(3) == 0 ? state.remove(element) : state.add(clock.replica(), element);
}

template <class Place>
auto update(MvRegister<std::string, Place>& state, LamportClock& clock, Dice& dice) {
  return dice.roll(5) == 0 ? state.clear() : state.set(clock.replica(), dice.word());
}

inline auto update(EnableWinsFlag& state, LamportClock& clock, Dice& dice) {
  return dice.roll(2) == 0 ? state.disable() : state.enable(clock.replica());
}

template <class Place>
auto update(detail::DisableWinsFlag<Place>& state, LamportClock& clock, Dice& dice) {
  return dice.roll(2) == 0 ? state.disable(clock.replica()) : state.enable(clock.replica());
}

template <class Key, class Value, class Place>
auto update(OrMap<Key, Value, Place>& state, LamportClock& clock, Dice& dice) {
  Key key;
  if constexpr (std::same_as<Key, int>) {
    key = dice.roll(3) - 1;
  } else {
    key = dice.word();
  }
  if (dice.roll(5) == 0) return state.remove(key);
  auto value = state[key];
  return update(value, clock, dice);
}

template <class State>
Epoch<State> update(Epoch<State>& state, LamportClock& clock, Dice& dice) {
  if (dice.roll(6) == 0) return state.reset();
  return state.update([&](State& inner) { return update(inner, clock, dice); });
}

template <class State>
bool merge(State& into, const State& from, LamportClock& clock) {
  if constexpr (Stamped<State>) {
    return into.merge(from, clock);
  } else {
    return into.merge(from);
  }
}

template <class State>
State joined(State a, const State& b) {
  LamportClock clock("onlooker");
  merge(a, b, clock);
  return a;
}

/// Three replicas after a history of updates, syncs and deliveries in any order.
template <class State>
struct Cluster {
  explicit Cluster(const std::vector<unsigned>& history) {
    for (const unsigned step : history) {
      Dice dice(step);
      const auto at = static_cast<std::size_t>(dice.roll(3));
      const int kind = dice.roll(5);
      if (kind == 0) {
        merge(states.at(at), states.at(static_cast<std::size_t>(dice.roll(3))), clocks.at(at));
      } else if (kind == 1 && !deltas.empty()) {
        merge(states.at(at), deltas[step / 15 % deltas.size()], clocks.at(at));
      } else {
        deltas.push_back(update(states.at(at), clocks.at(at), dice));
      }
    }
  }

  std::array<State, 3> states;
  std::array<LamportClock, 3> clocks{LamportClock(kReplicas[0]), LamportClock(kReplicas[1]),
                                     LamportClock(kReplicas[2])};
  std::vector<State> deltas;
};

}  // namespace joinery::samples
