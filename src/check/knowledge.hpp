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

/// An update that was made.
struct Write {
  std::uint32_t name = 0;  ///< What a `deliver` calls it.
  std::uint16_t origin = 0;
  std::uint32_t update = 0;  ///< Which of the setting's.
  WriteSet past = 0;         ///< What its origin had seen. All of it is earlier in the list.
};

/// Who has seen what. It follows from the events alone, whatever the subject does.
struct Knowledge {
  explicit Knowledge(std::size_t replicas, std::span<const Event> history = {});

  /// Takes in the event at that index of the history.
  void apply(const Event& event, std::size_t index);

  /// The place in `writes` of the write of that name.
  [[nodiscard]] std::size_t place_of(std::uint32_t name) const;

  /// Whether the mode lets `writes[write]` be delivered to the replica now.
  [[nodiscard]] bool may_deliver(Delivery delivery, std::size_t write, std::size_t replica) const;

  std::vector<Write> writes;
  std::vector<WriteSet> seen;  ///< By replica.
};

}  // namespace joinery::checker
