#pragma once

#include "check/specs/allowed.hpp"
#include "check/subjects/replica.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace joinery::checker {

enum class Argument : std::uint8_t { value, amount, key, replica };

struct Signature {
  std::string_view name;
  std::vector<Argument> arguments;
};

/// Which arrays in a value may come in any order.
enum class Shape : std::uint8_t { exact, set, map_of_sets };

/// A type that scenarios can name.
struct Type {
  std::string_view name;
  std::vector<Signature> updates;
  /// What `check` draws from: the fewest updates that expose ties, overwrites and removes.
  std::string_view default_ops;
  Shape shape = Shape::exact;
  /// The key under which `run` gives each replica's `Replica::report`, if there is one.
  std::string_view report;
  /// What any correct implementation may read. It never calls the library.
  Allowed (*spec)(const Seen& seen) = nullptr;
  /// Whether a replica that has seen these may make the update. Null if it always may.
  bool (*permits)(const Update& update, const Seen& seen) = nullptr;
  /// A replica of the library's own type.
  ReplicaFactory make;
};

std::span<const Type> all_types();

/// Null if there is none.
const Type* find_type(std::string_view name);

/// Throws `InputError` if there is none.
const Type& type_named(std::string_view name);

/// The value with its sets in order and without repeats, so that equal values have equal texts.
Value normalized(Shape shape, Value value);

#define JOINERY_TYPE(describe) Type describe();
#include "check/types/table.inc"
#undef JOINERY_TYPE

}  // namespace joinery::checker
