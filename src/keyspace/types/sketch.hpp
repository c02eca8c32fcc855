#pragma once

// HyperLogLog, with Redis's hash, estimate and string format.
//
// Each writer that adds to a key has a cell there, which holds its *sketch*: the registers that it
// has raised. Like a slot, the cell keeps the stamp of the writer's first addition since the last
// overwrite, and two values of it merge by taking each register's maximum. The key reads as the
// union of those and of its own string.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace joinery::keyspace::sketch {

inline constexpr std::size_t kRegisters = 16'384;
using Registers = std::array<std::uint8_t, kRegisters>;

/// What one element does.
struct Raise {
  std::uint16_t index = 0;
  std::uint8_t value = 0;

  friend auto operator<=>(const Raise&, const Raise&) = default;
};

Raise raise_for(std::string_view element);

/// How many different elements there were.
std::uint64_t estimate(const Registers& registers);

// Redis's strings.

/// Whether it has the header, and if it is dense the size.
bool is_hyperloglog(std::string_view text);
/// Raises the registers to those of such a string. Returns false if it is corrupt.
bool unite_with_text(Registers& registers, std::string_view text);
/// One register of such a string. Nothing if it is corrupt.
std::optional<std::uint8_t> register_in_text(std::string_view text, std::uint16_t index);
std::string text_of(const Registers& registers);

// A cell's values.

[[nodiscard]] bool is_value(std::string_view value);
/// They must be in order, and of different registers.
std::string value_of(std::span<const Raise> raises);
std::uint8_t register_in(std::string_view value, std::uint16_t index);
void unite(Registers& registers, std::string_view value);
std::string united(std::string_view value, std::string_view other);

}  // namespace joinery::keyspace::sketch
