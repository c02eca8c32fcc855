#pragma once

#include "replication/site.hpp"

namespace joinery::replication {

// Taking in another member's data, however it came. Any of these may halt this node.

/// What became of it. With none of these, it was a repeat.
struct Intake {
  std::optional<Position> stored;
  bool is_early = false;  ///< Its turn or its time has not come.
  std::optional<Refusal> refusal;
};

/// Why nothing may be taken from a member that holds these batches.
std::optional<Refusal> objection_to(Site& site, const Peer& sender, const VersionVector& vector);

/// Throws `DecodeError`.
Intake take_batch(Site& site, const Peer& sender, const Batch& batch, std::string_view entry);

/// Puts it in the journal, and no further. Throws `DecodeError`.
void stage_chunk(Site& site, const Peer& sender, const Chunk& chunk, std::string_view entry);

/// Commits to the chunks that have been staged.
Intake take_snapshot(Site& site, const Peer& sender, const SnapshotEnd& end,
                     std::string_view entry);

/// Whether data with this stamp is from too far in the future. If so, the writer is noted.
bool must_wait(Site& site, const ReplicaId& writer, std::uint64_t time);

/// A peer's words, fit for a log or a reply.
std::string plain(std::string text);

}  // namespace joinery::replication
