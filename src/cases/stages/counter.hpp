#pragma once

#include "check/scenario.hpp"

#include <joinery/encoding.hpp>
#include <joinery/g_counter.hpp>

#include <cstdint>
#include <string>
#include <tuple>

namespace joinery::cases {

/// What the two faulty counters have in common: everything but what a sync does with a higher
/// epoch. Unlike the library's `Epoch`, it lets the number and the slots be changed apart.
struct PlainCounter {
  void update(const checker::Update& update) {
    if (update.name == "reset") {
      ++epoch;
      slots = GCounter();
    } else {
      slots.increment(name, update.arguments[0].as_unsigned().value_or(0));
    }
  }

  [[nodiscard]] checker::Value read() const { return checker::Value::integer(slots.value()); }
  [[nodiscard]] std::uint64_t report() const { return epoch; }
  [[nodiscard]] auto state() const { return std::tuple(epoch, encode(slots)); }

  std::string name;
  std::uint64_t epoch = 0;
  GCounter slots;
};

}  // namespace joinery::cases
