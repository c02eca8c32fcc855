#pragma once

#include "admin/import/key_type.hpp"

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace joinery::admin {

/// What `PEXPIRETIME` gives for a key with no deadline, and for no key.
inline constexpr std::int64_t kNoDeadline = -1;
inline constexpr std::int64_t kNoKey = -2;

inline constexpr std::uint64_t kPieceMembers = 500;

struct SourceKey {
  std::string name;
  const KeyType* type;
  std::optional<std::uint64_t> size;  ///< Its bytes or members, once that is known.
  std::string flaw;  ///< What is wrong with it, once that is known. No more of it is read.
};

/// A string, or some of a collection.
struct Piece {
  SourceKey* key;
  std::vector<std::string> words;
  std::int64_t deadline;
  bool is_first;
  bool is_last;
  std::uint64_t first_index = 0;  ///< In a list.
};

using StreamCommand = std::vector<std::string>;
using StreamVisitor = absl::FunctionRef<void(const std::vector<StreamCommand>&)>;

/// Times and counts may differ between copies that are as good as each other.
enum class StreamDetail : std::uint8_t { all, comparable };

/// A stream comes as the commands that make it, some at a time: its entries with their ids, its
/// groups, and their consumers and pending entries. A pending entry whose entry has been deleted is
/// left out, since no command can make one.
struct SourceStream {
  SourceKey& key;
  std::int64_t deadline;
  /// To be called at most once. Returns false if there is no such stream.
  absl::FunctionRef<bool(StreamDetail, StreamVisitor)> read;
};

/// What is done with a source's keys.
class KeySink {
 public:
  virtual ~KeySink() = default;

  /// Returns false if the target has no such database.
  virtual bool select(int db) = 0;

  // Either may give a key a flaw.
  virtual void take(std::span<const Piece> pieces) = 0;
  virtual void take_stream(const SourceStream& stream) = 0;

  /// All of it has been taken.
  virtual void count(int db, const SourceKey& key) = 0;
};

inline constexpr const char* kNoSuchDatabase = "the target has no such database";

}  // namespace joinery::admin
