#pragma once

#include "check/specs/allowed.hpp"
#include "check/specs/document_spec.hpp"
#include "check/subjects/replica.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace joinery::checker {

enum class Argument : std::uint8_t {
  value,
  amount,
  key,
  replica,
  index,    ///< In a list or a text.
  count,    ///< Of code points.
  element,  ///< What is inserted into a list.
  passage,  ///< What is inserted into a text.
  node,
  parent,  ///< A node, or null for the root.
};

struct Signature {
  std::string_view name;
  std::vector<Argument> arguments;
};

/// Which arrays in a value may come in any order. In a bag, a repeat counts.
enum class Shape : std::uint8_t { exact, set, bag, map_of_sets };

/// A type that scenarios can name.
struct Type {
  std::string_view name;
  std::vector<Signature> updates;
  /// What `check` draws from: the fewest updates that expose ties, overwrites and removes.
  std::string_view default_ops;
  /// What it also draws from if `--ops` names it.
  std::string_view optional_ops = "[]";
  Shape shape = Shape::exact;
  /// The key under which `run` gives each replica's `Replica::report`, if there is one.
  std::string_view report;
  /// What any correct implementation may read. It never calls the library.
  Allowed (*spec)(const Seen& seen) = nullptr;
  /// What it may read while deltas are missing, if these are all the updates that it can have heard
  /// of: nothing that nobody wrote.
  Allowed (*bound)(const Seen& heard) = nullptr;
  /// In place of those two, for a type whose updates name places in what their replica reads.
  const DocumentSpec* document = nullptr;
  /// Whether a replica that has seen these may make the update. Null if it always may.
  bool (*permits)(const Update& update, const Seen& seen) = nullptr;
  /// A replica of the library's own type.
  ReplicaFactory make;
};

/// Null if there is none.
const Type* find_type(std::string_view name);

/// Null for one of the user's own.
inline const Type* type_of(const Setting& setting) {
  return setting.is_namesake ? nullptr : find_type(setting.type);
}

/// Throws `InputError` if there is none.
const Type& type_named(std::string_view name);

/// The value with its sets in order and without repeats, so that equal values have equal texts.
Value normalized(Shape shape, Value value);

#define JOINERY_TYPE(describe) Type describe();
#include "check/types/table.inc"
#undef JOINERY_TYPE

}  // namespace joinery::checker
