#pragma once

#include "keyspace/packing.hpp"

#include <string>

namespace joinery::keyspace {

using Db = std::uint8_t;
inline constexpr Db kClientDatabases = 16;

/// One more, which needs level 2. No client can select it, and it is never flushed or evicted.
inline constexpr Db kSystemDatabase = kClientDatabases;
inline constexpr Db kDatabases = kSystemDatabase + 1;

// Its keys, which are hashes.
inline constexpr std::string_view kLibrariesKey = "libraries";  ///< Their code, by name.
inline constexpr std::string_view kImportsKey = "imports";      ///< How far each has followed.
inline constexpr std::string_view kShardKey = "shard";  ///< Its name, and the maps by version.

/// One of a key's cells: its own, or an element's.
struct Place {
  Kind kind = Kind::string;
  std::string_view element;

  [[nodiscard]] bool is_own() const { return kind == Kind::string; }
};

/// A state to merge at one place. Only a key's own writes the deadline, though any may carry it. It
/// borrows all its bytes.
struct Delta {
  Db db = 0;
  std::string_view key;
  Place place;
  State state;

  [[nodiscard]] std::uint64_t latest_time() const {
    return std::max(state.state().cell.latest_time(), state.state().deadline.latest_time());
  }
};

/// Builds a list of deltas: the body of a batch, or of a checkpoint's chunk.
class DeltaWriter {
 public:
  void add(Db db, std::string_view key, Place place, const State& state);

  /// Adds a list of deletions of whole keys that share a stamp and are of this level, and gives
  /// them this stamp instead. It only copies the bytes, unless the list so far began with another
  /// writer's stamp.
  void add_deletions(std::string_view deletions, const Stamp& stamp, Level level);
  [[nodiscard]] bool begins_with_another_than(const ReplicaId& writer) const {
    return !writers_.names().empty() && writers_[0] != writer;
  }
  void reserve(std::size_t more) { body_.reserve(body_.size() + more); }

  [[nodiscard]] bool empty() const { return body_.empty(); }
  [[nodiscard]] std::size_t size() const { return body_.size(); }

  /// Appends the list to `head`, and starts another.
  std::string take(std::string head = {});

 private:
  std::string body_;
  Writers writers_;
  RelativeTimes times_;
  std::size_t key_at_ = 0;  // The last key, in `body_`.
  std::size_t key_size_ = SIZE_MAX;
};

/// Reads such a list. Throws `DecodeError` for anything that no keyspace would have written.
class DeltaReader {
 public:
  explicit DeltaReader(std::string_view bytes);

  [[nodiscard]] bool done() const { return in_.done(); }
  Delta next();

  /// The bytes that it has not read. It is then done.
  std::string_view rest() { return in_.rest(); }

 private:
  ByteReader in_;
  Writers writers_;
  RelativeTimes times_;
  std::string_view key_;
};

/// The time of a list's latest stamp. It reads the whole list, and so proves that it can be merged.
std::uint64_t latest_time_in(std::string_view deltas);

}  // namespace joinery::keyspace
