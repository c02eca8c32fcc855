#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace joinery {

/// How updates travel between replicas.
enum class Delivery : std::uint8_t {
  state,   ///< Whole states are merged.
  any,     ///< Deltas, in any order, any number of times, to their origin too.
  fifo,    ///< Deltas, once each, in the order of each origin.
  causal,  ///< Deltas, once each, after everything that their origin had seen.
};

/// What to search. The members follow the options of `joinery check`.
struct CheckOptions {
  /// The type whose updates and spec apply, such as "or-set". Empty for a type of your own.
  std::string like;
  /// The updates to draw from, as JSON: `[["inc", 1], ["reset"]]`. Empty for those of `like`.
  /// The string "$fresh" stands for a value that no other update of the history has.
  std::string ops;
  unsigned replicas = 3;
  /// Try every history of up to this many events.
  std::optional<unsigned> depth;
  /// Then try this many long random histories.
  std::optional<std::uint64_t> runs;
  std::uint64_t seed = 1;
  /// Stop here. 10 unless `depth` is given.
  std::optional<double> seconds;
  /// Each mode is searched in turn.
  std::vector<Delivery> delivery{Delivery::state};
  bool restarts = false;
  /// False holds the subject to convergence alone.
  bool spec = true;
  /// Threads. No replica is ever used by two of them.
  unsigned jobs = 1;
  /// What the exhaustive search may keep, in MiB.
  std::size_t memory = 1024;
  /// A scenario, as JSON, to check instead of searching: a regression test.
  std::string replay;
  /// Histories also set replicas' wall clocks forward and back.
  bool skew = false;
  /// For "list" and "text": passages typed concurrently at one place must stay whole.
  bool no_interleaving = false;
};

}  // namespace joinery
