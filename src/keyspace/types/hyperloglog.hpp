#pragma once

#include "keyspace/key.hpp"
#include "keyspace/types/sketch.hpp"

namespace joinery::keyspace {

/// A key as a HyperLogLog. The key must be a string, or missing.
class HyperLogLog {
 public:
  explicit HyperLogLog(Key& key);

  /// Whether it is missing, or has the form of one. Nothing below may be called otherwise.
  [[nodiscard]] bool is_valid() const { return !text_ || sketch::is_hyperloglog(*text_); }

  /// Raises the registers to its own. Returns false if it is corrupt.
  bool add_to(sketch::Registers& registers) const;

  /// Leaves, in order, those that would change it. Returns false if it is corrupt.
  bool keep_higher(std::vector<sketch::Raise>& raises) const;

  /// Writes such raises. With none, it only makes the key exist.
  void raise(std::span<const sketch::Raise> raises);

 private:
  Key& key_;
  std::string patched_;
  std::optional<std::string_view> text_;  // What is under the sketches.
};

}  // namespace joinery::keyspace
