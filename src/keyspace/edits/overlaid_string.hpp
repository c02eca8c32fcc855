#pragma once

#include "keyspace/collection.hpp"
#include "keyspace/types/sketch.hpp"

namespace joinery::keyspace {

/// What a string with overlays reads as: its register, then the bit patches, then the slots, and
/// then the sketches. Each of the last two counts only if what is under it allows that.
class OverlaidString {
 public:
  /// It borrows both.
  OverlaidString(const Cell& own, const Collection* collections)
      : own_(own),
        patches_(of_kind(collections, Kind::bit)),
        sketches_(of_kind(collections, Kind::sketch)) {}

  [[nodiscard]] std::size_t size() const;

  /// As much of that as there is. With only patches, it takes no time for the rest.
  [[nodiscard]] std::string part(std::size_t offset, std::size_t size) const;

  /// The whole, before the sketches.
  [[nodiscard]] std::string under_sketches() const;

  void for_each_sketch(absl::FunctionRef<void(std::string_view value)> visit) const;

 private:
  [[nodiscard]] bool has_only_patches() const { return sketches_ == nullptr && own_.slots.empty(); }
  [[nodiscard]] std::size_t patched_size() const;
  [[nodiscard]] std::string patched(std::size_t offset, std::size_t size) const;
  [[nodiscard]] std::string whole() const;

  const Cell& own_;
  const Collection* patches_;
  const Collection* sketches_;
};

}  // namespace joinery::keyspace
