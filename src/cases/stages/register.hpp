#pragma once

#include "check/scenario.hpp"

#include <cstdint>
#include <string>
#include <tuple>

namespace joinery::cases {

/// What the two faulty registers have in common: everything but what a receive does to the clock.
struct PlainRegister {
  void update(const checker::Update& set) {
    value = set.arguments[0];
    time = ++clock;
    writer = name;
  }

  void take_if_later(const PlainRegister& other) {
    if (std::tie(other.time, other.writer) > std::tie(time, writer)) {
      std::tie(value, time, writer) = std::tie(other.value, other.time, other.writer);
    }
  }

  [[nodiscard]] checker::Value read() const { return value; }
  [[nodiscard]] std::uint64_t report() const { return clock; }
  [[nodiscard]] auto state() const { return std::tuple(clock, value.text(), time, writer); }

  std::string name;
  std::uint64_t clock = 0;

  checker::Value value;
  std::uint64_t time = 0;
  std::string writer;
};

}  // namespace joinery::cases
