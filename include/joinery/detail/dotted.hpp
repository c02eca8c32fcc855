#pragma once

#include <joinery/detail/dot_store.hpp>
#include <joinery/summary.hpp>

#include <utility>

namespace joinery::detail {

/// The place of a dotted type that stands alone, rather than under a key of a map.
struct Whole {};

template <class State>
class Root;

/// The base of the dotted types, for a value under a key: a handle, through which the outermost map
/// is read and updated. An update returns that map's delta.
template <class Derived, class Store, class Place>
class Dotted {
 public:
  explicit Dotted(Place place) : place_(std::move(place)) {}
  Dotted(const Dotted&) = default;
  Dotted(Dotted&&) = default;  // NOLINT(*-noexcept-move-*): as its key is.

  /// `map["b"] = map["a"]` would change a handle, and not the map.
  Dotted& operator=(const Dotted&) = delete;

 protected:
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] const Store& store() const { return place_.store(); }
  auto erase(const Dots& retired) { return place_.erase(retired); }
  auto write(const Dots& retired, const ReplicaId& self, const auto& value) {
    return place_.write(retired, self, value);
  }

 private:
  Place place_;
};

/// The base of the dotted types, and their one merge rule.
///
/// Each write gets a dot. The store has the writes that are in force, and the context every dot
/// that was seen. So a dot that is in the context and not in the store was removed, and needs no
/// tombstone. Every update retires some dots, and may write one value.
template <class Derived, class Store>
class Dotted<Derived, Store, Whole> {
 public:
  /// Keeps the writes that both hold, and those that the other side has not seen.
  bool merge(const Derived& state) {
    const Dotted& other = state;
    if (this == &other) return false;
    bool removed = false;
    for_each_removed(other, [&](const Dot& dot) { removed |= store_.erase(dot); });
    other.store_.for_each([&](const Dot& dot, const auto& value) {
      if (!context_.contains(dot)) store_.insert(context_.shared(dot), value);
    });
    return context_.merge(other.context_) || removed;
  }

  /// What this replica has seen, for a peer to pass to `missing`.
  [[nodiscard]] Summary summary() const {
    Summary summary;
    summary.seen_ = context_;
    summary.removed_ = removed();
    return summary;
  }

  /// The smallest delta that brings a peer with that summary up to date; empty if it is already.
  [[nodiscard]] Derived missing(const Summary& peer) const {
    Derived state;
    Dotted& delta = state;
    delta.context_ = removed().without(peer.removed_);
    store_.for_each([&](const Dot& dot, const auto& value) {
      if (peer.seen_.contains(dot)) return;
      delta.store_.insert(dot, value);
      delta.context_.insert(dot);
    });
    return state;
  }

  friend bool operator==(const Dotted&, const Dotted&) = default;

 protected:
  [[nodiscard]] auto place() { return Root<Dotted>(*this); }
  [[nodiscard]] auto place() const { return Root<const Dotted>(*this); }
  [[nodiscard]] const Store& store() const { return store_; }

  /// Calls `removed(dot)` and `added(dot, value)` for what a merge with that state would do.
  void preview(const Dotted& other, auto removed, auto added) const {
    for_each_removed(other, removed);
    other.store_.for_each([&](const Dot& dot, const auto& value) {
      if (!context_.contains(dot)) added(dot, value);
    });
  }

  Derived erase(const Dots& retired) {
    Derived delta;
    retire(retired, delta);
    return delta;
  }

  // `value` must not lie in the store.
  template <class Value>
  Derived write(const Dots& retired, const ReplicaId& self, Value&& value) {
    Dot dot = context_.advance(self);
    Derived state;
    Dotted& delta = state;
    retire(retired, delta);
    delta.context_.insert(dot);
    delta.store_.insert(dot, std::as_const(value));
    store_.insert(std::move(dot), std::forward<Value>(value));
    return state;
  }

 private:
  friend Root<Dotted>;
  friend Root<const Dotted>;
  friend Format<Derived>;

  void retire(const Dots& dots, Dotted& delta) {
    for (const Dot& dot : dots) {
      delta.context_.insert(dot);
      store_.erase(dot);
    }
  }

  // The dots that the other has removed: all that we hold, and maybe more. It walks the shorter of
  // their context and our store, so that a delta costs only its own size.
  void for_each_removed(const Dotted& other, auto visit) const {
    const Total named = other.context_.size();
    if (named == static_cast<Total>(other.store_.size())) return;
    if (named <= static_cast<Total>(store_.size())) {
      other.context_.for_each_dot([&](const Dot& dot) {
        if (!other.store_.contains(dot)) visit(dot);
      });
    } else {
      for (const Dot& dot : store_.dots()) {
        if (other.context_.contains(dot) && !other.store_.contains(dot)) visit(dot);
      }
    }
  }

  [[nodiscard]] CausalContext removed() const {
    CausalContext held;
    store_.for_each([&](const Dot& dot, const auto&) { held.insert(dot); });
    return context_.without(held);
  }

  Store store_;
  CausalContext context_;  // Has every dot of the store.
};

/// The place at which a path of keys starts: the outermost map.
template <class State>
class Root {
 public:
  explicit Root(State& state) : state_(&state) {}

  [[nodiscard]] const auto& store() const { return state_->store(); }
  auto erase(const Dots& retired) { return state_->erase(retired); }
  auto write(const Dots& retired, const ReplicaId& self, const auto& value) {
    return state_->write(retired, self, value);
  }

 private:
  State* state_;
};

}  // namespace joinery::detail
