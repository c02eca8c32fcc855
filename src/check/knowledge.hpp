#pragma once

#include "check/scenario.hpp"

#include <joinery/check_options.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace joinery::checker {

/// A set of a history's writes: bit i stands for the i-th.
using WriteSet = std::uint64_t;

/// The longest history that can be checked.
inline constexpr std::size_t kMaxHistory = 64;

constexpr WriteSet only_write(std::size_t index) { return WriteSet{1} << index; }

constexpr bool has_write(WriteSet members, std::size_t index) {
  return (members & only_write(index)) != 0;
}

/// An update that was made, or a further delta: one that a replica made on receiving a message.
struct Write {
  static constexpr std::uint32_t kFurther = UINT32_MAX;

  [[nodiscard]] bool is_update() const { return update != kFurther; }

  std::uint32_t name = 0;  ///< What a `deliver` calls it.
  std::uint16_t origin = 0;
  std::uint32_t update = 0;  ///< Its number in the setting, or `kFurther`.
  WriteSet past = 0;         ///< What its origin had seen. All of it is earlier in the list.
  /// 0 for an update. For a further delta, one more than that of the message that led to it.
  std::uint8_t generation = 0;
};

/// Who has seen what. It follows from the events alone, whatever the subject does.
struct Knowledge {
  explicit Knowledge(std::size_t replicas, std::span<const Event> history = {});

  /// Takes in the event at that index of the history.
  void apply(const Event& event, std::size_t index);

  /// Takes in that the event at that index, which was the last, made a further delta.
  void add_further(const Event& event, std::size_t index);

  /// The place in `writes` of the write of that name, or their number if there is none.
  [[nodiscard]] std::size_t place_of(std::uint32_t name) const;

  /// Whether the mode lets `writes[write]` be delivered to the replica now.
  [[nodiscard]] bool may_deliver(Delivery delivery, std::size_t write, std::size_t replica) const;

  /// Whether these writes include all that each had seen, and each was made by a replica of which
  /// that was true. Past a gap, a correct delta may carry or hold back more than its own update.
  [[nodiscard]] bool is_gapless(WriteSet members) const;

  /// The writes that are updates.
  [[nodiscard]] WriteSet updates() const;

  /// These writes, and all that they can have carried.
  [[nodiscard]] WriteSet with_pasts(WriteSet members) const;

  std::vector<Write> writes;
  std::vector<WriteSet> seen;  ///< By replica.

 private:
  void add_write(std::uint16_t origin, std::size_t index, std::uint32_t update);
};

}  // namespace joinery::checker
