#pragma once

#include "keyspace/cell.hpp"
#include "keyspace/level.hpp"

#include <string>
#include <vector>

namespace joinery::replication {

using keyspace::Milliseconds;

struct Settings {
  std::string name;
  std::string cluster = "joinery";
  std::vector<std::string> peers;  ///< Each becomes a member, unless it has been one before.
  bool joins = false;              ///< An empty node is a newcomer, and not a founder.
  bool is_paused = false;
  keyspace::Level top_level = keyspace::kTopLevel;  ///< A lower one acts as an older program.
  bool has_hub = false;      ///< It replicates through a hub, and not over links.
  bool has_arbiter = false;  ///< Homes that have a standby fail over by themselves.
  std::uint64_t max_journal = std::uint64_t{1} << 30U;  ///< Bytes kept for peers that are away.
  Milliseconds max_clock_skew = 60'000;
  std::size_t chunk_bytes = 65'536;
  std::size_t slice_bytes =
      524'288;  ///< A peer's batch or chunk that is larger is merged in slices.
};

}  // namespace joinery::replication
