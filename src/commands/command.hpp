#pragma once

#include "commands/call.hpp"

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

// Any one of these is enough.
inline constexpr unsigned kNeverInScripts = kNoScript | kBeforeAuth | kNeverQueued | kNoTransaction;
inline constexpr unsigned kAnsweredWhileBusy = kWhileBusy | kBeforeAuth | kNeverQueued;

/// Which words are keys.
struct Keys {
  int first = 0;
  int last = 0;  ///< From the end, if negative.
  int step = 0;
  int count_at = 0;  ///< A word that says how many more keys follow it.
  int element = 0;   ///< A word that most likely names an element of the first key.

  /// Gives the word that names the last key's database, or 0 if that is the client's.
  std::size_t (*find_target_db)(Words) = nullptr;
};

inline constexpr Keys kOneKey{1, 1, 1};
inline constexpr Keys kKeyAndElement{1, 1, 1, 0, 2};
inline constexpr Keys kKeyScoreAndElement{1, 1, 1, 0, 3};
inline constexpr Keys kTwoKeys{1, 2, 1};
inline constexpr Keys kAllKeys{1, -1, 1};

struct Command {
  std::string_view name;  ///< In lower case. A subcommand is "client|id".
  int arity;              ///< How many words, with the name; if negative, at least.
  void (*run)(Call&);
  unsigned traits = 0;
  Keys keys = {};

  /// For one that gets ready in the background: begins that, and says whether it is done. Until
  /// then the command waits, or its `EXEC` does. A script does not ask.
  bool (*is_prepared)(keyspace::Keyspace&, keyspace::Db) = nullptr;

  [[nodiscard]] bool has(unsigned trait) const { return (traits & trait) == trait; }

  [[nodiscard]] bool takes(std::size_t words) const {
    return arity > 0 ? std::cmp_equal(words, arity) : std::cmp_greater_equal(words, -arity);
  }
};

using Family = std::span<const Command>;

}  // namespace joinery::commands
