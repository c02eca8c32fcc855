#pragma once

#include "commands/categories.hpp"
#include "commands/key_specs.hpp"

namespace joinery::commands {

// A command's traits.
inline constexpr unsigned kReads = 1;
inline constexpr unsigned kWrites = 2;
inline constexpr unsigned kGrows = 4 | kWrites;  ///< Refused when memory is short.
inline constexpr unsigned kBeforeAuth = 8;
inline constexpr unsigned kNeverQueued = 16;  ///< Runs at once, even after `MULTI`.
inline constexpr unsigned kNoTransaction = 32;
inline constexpr unsigned kSyncs = 64 | kWrites;  ///< Waits for the disk, whatever `--sync` says.
inline constexpr unsigned kRunsOthers = 128 | kReads;  ///< Which may write.
inline constexpr unsigned kNoScript = 256;
inline constexpr unsigned kWhileBusy = 512;  ///< Runs even in the middle of a long script.
inline constexpr unsigned kRunsQueue = 1024 | kRunsOthers;  ///< It is `EXEC`.
inline constexpr unsigned kWholeDatabase = 2048;  ///< May touch keys that its words do not name.
inline constexpr unsigned kEveryDatabase = 4096 | kWholeDatabase;
inline constexpr unsigned kAfterLoading = 1U << 13U;  ///< Touches no key, yet gets `LOADING`.
inline constexpr unsigned kProbes = (1U << 14U) | kAfterLoading;  ///< Refused whenever writes are.

/// It asks about its keys, which eviction does not count as using them.
inline constexpr unsigned kPeeks = (1U << 20U) | kReads;
inline constexpr unsigned kShowsDormant = (1U << 21U) | kPeeks;
inline constexpr unsigned kLevelTwo = 1U << 22U;  ///< It makes cells that level 1 does not have.
inline constexpr unsigned kHasEffect =
    1U << 27U;  ///< It writes no key, yet is not for a read-only script.
inline constexpr unsigned kWhileSubscribed = 1U << 23U;  ///< A subscriber may run it in RESP2.

inline constexpr unsigned kNamesPrefix = 1U << 28U;  ///< It runs at the home of its last word.

/// It publishes to its first word, or subscribes to them all.
inline constexpr unsigned kUsesChannels = 1U << 29U;

/// The rest of its transaction is another server's writes.
inline constexpr unsigned kReplays = 1U << 30U;

// These only describe it, to clients.
inline constexpr unsigned kFast = 1U << 15U;
inline constexpr unsigned kBlocks = 1U << 24U;
inline constexpr unsigned kPubSub = 1U << 25U;
inline constexpr unsigned kSorts = 1U << 26U;  ///< It takes a list, a set or a sorted set.
inline constexpr unsigned kDangerous = 1U << 16U;
inline constexpr unsigned kAdmin = (1U << 17U) | kDangerous;
inline constexpr unsigned kStale = 1U << 18U;  ///< Redis runs it on a replica that is cut off.
inline constexpr unsigned kEvaluates = (1U << 19U) | kStale | kNoScript;  ///< Runs a script.

// Any one of these is enough.
inline constexpr unsigned kNeverInScripts = kNoScript | kBeforeAuth | kNeverQueued | kNoTransaction;
inline constexpr unsigned kAnsweredWhileBusy = kWhileBusy | kBeforeAuth | kNeverQueued;

/// Whether a command, or a transaction, with these traits may write: by itself, or in a script.
constexpr bool may_write(unsigned traits) {
  return (traits & kWrites) != 0 || (traits & kRunsOthers) == kRunsOthers;
}

/// A command that is about to run.
struct Preparation {
  keyspace::Keyspace& keyspace;
  keyspace::Db db;
  Words words;
  bool may_be_aborted;  ///< By a watch.
};

/// For a command that needs to know which keys have expired.
inline bool prepare_count(const Preparation& count) { return count.keyspace.prepare_size(); }

struct Command {
  std::string_view name;  ///< In lower case. A subcommand is "client|id".
  int arity;              ///< How many words, with the name; if negative, at least.
  void (*run)(Call&);
  unsigned traits = 0;
  Keys keys = {};

  /// For one that gets ready in the background: begins that, and says whether it is done. Until
  /// then the command waits, or its `EXEC` does. A script does not ask.
  bool (*is_prepared)(const Preparation&) = nullptr;

  std::optional<Category> category = std::nullopt;  ///< If it is not its family's.
  std::uint16_t number = 0;                         ///< Its place in `all_commands`.

  [[nodiscard]] bool has(unsigned trait) const { return (traits & trait) == trait; }
  [[nodiscard]] bool writes_keys() const { return has(kWrites) && !has(kAdmin); }
  [[nodiscard]] bool is_read_only() const {
    return has(kReads) && !has(kRunsOthers) && !has(kAdmin);
  }

  [[nodiscard]] bool takes(std::size_t words) const {
    return arity > 0 ? std::cmp_equal(words, arity) : std::cmp_greater_equal(words, -arity);
  }
};

struct Family {
  std::span<const Command> commands;
  std::optional<Category> category = std::nullopt;
};

}  // namespace joinery::commands
