#pragma once

// What the journal holds, and the header of a checkpoint.

#include "replication/format/home_records.hpp"
#include "replication/ledger/history.hpp"
#include "replication/membership/roster.hpp"

namespace joinery::replication {

/// This node's place in the cluster.
struct MemberState {
  std::uint64_t generation = 0;  ///< 0 until a newcomer is welcomed.
  bool is_joining = false;       ///< It has yet to get its first snapshot.
  std::uint64_t replaces = 0;    ///< The generation from which it rejoins.
  std::string halted_by;         ///< Why it has stopped replicating, if it has.
  Roster roster;
  std::uint64_t origin = 0;  ///< The checksum of the backup that the cluster began from, if any.

  // For telling which writes only this node holds, should it have to rejoin.
  std::uint64_t shared = 0;        ///< Another member has had this node's batches up to this.
  std::uint64_t linked_start = 0;  ///< The first batch of its last run that had a link.
};

/// A part of a peer's snapshot. It is merged only if a `SnapshotEnd` follows.
struct Chunk {
  bool is_first = false;
  Rest deltas;
};

struct SnapshotEnd {
  std::uint64_t clock = 0;
  History history;
};

using Entry = std::variant<Batch, MemberState, Chunk, SnapshotEnd>;

/// All of a node's state but its cells, as it was when a checkpoint began.
struct CheckpointHeader {
  std::uint64_t clock = 0;
  History history;
  MemberState state;
};

// Each of these records begins with the level of the node that made it. Reading throws
// `DecodeError`.

Level level_of(std::string_view record);

std::string entry_bytes(Level level, const Entry& entry);
Entry read_entry(std::string_view bytes);

std::string entry_bytes(Level level, const Batch& batch, const HomeNote& homes);
std::string entry_bytes(Level level, const SnapshotEnd& end, const HomeState& homes);

std::string header_bytes(Level level, const CheckpointHeader& header, const HomeState& homes = {});
CheckpointHeader read_header(std::string_view bytes);

HomeNote home_note_of(std::string_view batch);
/// Of a header or a `SnapshotEnd`.
HomeState home_state_of(std::string_view record);

}  // namespace joinery::replication
