#pragma once

#include "check/types/type.hpp"

#include <joinery/encoding.hpp>

template <>
struct joinery::Codec<joinery::checker::Value> {
  static std::string encode(const checker::Value& value) { return value.text(); }
  static checker::Value decode(std::string_view bytes) {
    return checker::Value::from_canonical(std::string(bytes));
  }
};

namespace joinery::checker {

/// A replica of one of the library's types. A subclass says how to update it and how to read it.
template <class State>
class LibraryReplica : public Replica {
 public:
  explicit LibraryReplica(const std::string& name) : clock_(name) {}

  std::any update(const Update& update) final { return apply(update.name, update.arguments); }
  void merge(const Replica& other) final {
    take_in(static_cast<const LibraryReplica&>(other).state_);
  }
  std::any deliver(const std::any& delta) final {
    take_in(std::any_cast<const State&>(delta));
    return {};
  }

  // The clock starts again from 0, and learns its time from the stamps that it loads.
  void restart() final {
    const std::string saved = encode(std::exchange(state_, State()));
    clock_ = LamportClock(clock_.replica());
    take_in(decode<State>(saved, saved.size()));
  }

  [[nodiscard]] std::optional<std::string> state() const final {
    return detail::write_state(state_) + std::to_string(clock_.time());
  }

 protected:
  /// Returns the delta.
  virtual State apply(const std::string& name, const std::vector<Value>& arguments) = 0;

  /// Throws if a merge has left a value that cannot be read, so that the error names that event.
  virtual void check_readable() const {}

  [[nodiscard]] const ReplicaId& self() const { return clock_.replica(); }
  static std::uint64_t amount(const Value& argument) { return argument.as_unsigned().value_or(0); }

  State state_;
  LamportClock clock_;

 private:
  void take_in(const State& other) {
    if constexpr (Stamped<State>) {
      state_.merge(other, clock_);
    } else {
      state_.merge(other);
    }
    check_readable();
  }
};

}  // namespace joinery::checker
