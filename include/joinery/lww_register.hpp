#pragma once

#include <joinery/concepts.hpp>
#include <joinery/lamport_clock.hpp>

#include <optional>
#include <utility>

namespace joinery {

/// Holds one value, or none. A write beats every write that its replica had seen; of concurrent
/// writes, the one with the larger stamp wins and the other is lost.
template <std::copyable T>
class LwwRegister {
 public:
  /// Empty before the first write, and after `clear`.
  [[nodiscard]] const std::optional<T>& value() const { return value_; }

  /// The stamp of the write that won; at first, time 0 and the empty name.
  [[nodiscard]] const Stamp& stamp() const { return stamp_; }

  /// Writes a value, and returns the delta.
  LwwRegister set(LamportClock& clock, T value) { return write(clock, std::move(value)); }

  /// Writes the absence of a value, and returns the delta.
  LwwRegister clear(LamportClock& clock) { return write(clock, std::nullopt); }

  /// There is no merge without the clock: one that missed a stamp would give the next local write
  /// a stamp that loses to the very value that it replaced.
  bool merge(const LwwRegister& other, LamportClock& clock) {
    clock.observe(other.stamp_);
    if (!other.beats(*this)) return false;
    *this = other;
    return true;
  }

  friend bool operator==(const LwwRegister&, const LwwRegister&) = default;

 private:
  friend detail::Assembler;
  friend detail::Format<LwwRegister>;

  LwwRegister write(LamportClock& clock, std::optional<T> value) {
    stamp_ = clock.tick(stamp_);  // A register that was copied or decoded is new to the clock.
    value_ = std::move(value);
    return *this;
  }

  // On equal stamps, absence wins.
  [[nodiscard]] bool beats(const LwwRegister& other) const {
    return stamp_ == other.stamp_ ? !value_ && other.value_ : stamp_ > other.stamp_;
  }

  std::optional<T> value_;
  Stamp stamp_;
};

}  // namespace joinery
