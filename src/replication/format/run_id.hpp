#pragma once

#include "keyspace/level.hpp"

namespace joinery::replication {

using keyspace::Level;

/// Names a node's life from one start to the next. Its low 48 bits are drawn at random, and those
/// above them describe the run. A program of level 1 leaves those at zero, and passes other runs'
/// ids on whole. So they reach every member, through any relay and from a member that is away.
using RunId = std::uint64_t;

inline constexpr unsigned kRandomRunBits = 48;

struct RunTraits {
  Level top_level = Level::one;  ///< The highest that the run's program knows.
  /// It began in a cluster that no program of a lower level had been part of, as far as it knew.
  bool is_in_new_cluster = false;
};

inline RunId random_part(RunId run) { return run & ((RunId{1} << kRandomRunBits) - 1); }

inline RunId with_traits(RunId run, RunTraits traits) {
  const RunId bits = (2 * (number_of(traits.top_level) - 1)) + (traits.is_in_new_cluster ? 1 : 0);
  return random_part(run) | (bits << kRandomRunBits);
}

inline RunTraits traits_of(RunId run) {
  const auto bits = static_cast<std::uint8_t>(run >> kRandomRunBits);
  return {static_cast<Level>(1 + (bits / 2)), bits % 2 == 1};
}

}  // namespace joinery::replication
