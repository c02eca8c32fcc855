#pragma once

#include "keyspace/key.hpp"
#include "simulator/model.hpp"

namespace joinery::simulator {

/// One of the types of level 2, as the model sees it.
struct TypedKey {
  std::string_view name;
  keyspace::Kind kind;
  bool has_deadlines;

  /// Makes some write to a key of this type, or a missing one, and returns what it was. The last
  /// has the last stamp that it took, and each other the one before. Throws `Violation` if the key
  /// does not then show it.
  std::vector<Write> (*write)(keyspace::Key& key, keyspace::Random& random);

  // The two must be equal.
  std::string (*shown_by_key)(keyspace::Key& key);
  std::string (*shown_by_model)(const Reading& reading);
};

/// A list, a bitmap, a string that is spliced, a HyperLogLog and a stream.
std::span<const TypedKey> typed_keys();

}  // namespace joinery::simulator
