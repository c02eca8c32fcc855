#pragma once

#include "check/rules.hpp"
#include "check/search/numbering.hpp"

#include <span>
#include <string>
#include <vector>

namespace joinery::checker {

/// Numbers what a replica has seen, so that histories which differ only in ways that cannot matter
/// get the same view. For convergence alone a write is just its origin's n-th; a spec, or a fresh
/// value, also needs its update and its past; a delivery needs its delta. View 0 is empty.
class Views {
 public:
  explicit Views(const Rules& rules);

  struct Made {
    std::uint16_t origin = 0;
    Id update = 0;
    Id delta = 0;
    Id past = 0;  ///< A view.
  };

  /// The view of a replica after it has made that write.
  Id after_write(Made write);
  Id after_delivery(Id view, Id write);
  Id after_sync(Id view, Id source);

  [[nodiscard]] const Made& write(Id number) const { return writes_[number]; }

  /// The write that the second view has and the first lacks. There must be one.
  [[nodiscard]] Id added(Id before, Id after) const;

  /// The knowledge of replicas with these views. Its writes are named by their numbers here.
  [[nodiscard]] Knowledge knowledge(std::span<const Id> views) const;

  [[nodiscard]] std::size_t bytes() const;

 private:
  Id joined(std::u32string_view a, std::u32string_view b);

  const Rules& rules_;
  bool needs_updates_;
  Numbering<char32_t> views_;  // Each is the numbers of its writes, in order.
  Numbering<char32_t> write_numbers_;
  std::vector<Made> writes_;  // A write's number is above those of its past.
  std::u32string scratch_;
};

}  // namespace joinery::checker
