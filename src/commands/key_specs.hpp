#pragma once

// Which of a command's words are keys, and what it does with them: Redis's "key specs".

#include "commands/call.hpp"

#include <array>

namespace joinery::commands {

// A key's use has one of these four, which say what happens to the key as a whole.
inline constexpr unsigned kRO = 1;  ///< It is only read.
inline constexpr unsigned kRW = 2;  ///< It is changed.
inline constexpr unsigned kOW = 4;  ///< It is overwritten.
inline constexpr unsigned kRM = 8;  ///< It is removed.

// And any of these, which say what happens to the user's data in it.
inline constexpr unsigned kAccess = 16;  ///< Some is revealed, or copied elsewhere.
inline constexpr unsigned kUpdate = 32;
inline constexpr unsigned kInsert = 64;  ///< Some is added, and none is changed.
inline constexpr unsigned kDelete = 128;

inline constexpr unsigned kNotKey = 256;  ///< It is a shard channel.

/// A run of keys that have the same use.
struct KeySpec {
  unsigned use = 0;
  int first = 0;  ///< 0 if there are none.
  int last = 0;   ///< From the end, if negative.
  int step = 1;
  bool is_counted = false;  ///< Then the word at `first` says how many keys follow it.

  /// If options can narrow the use, this gives that of one call.
  unsigned (*use_in)(Words) = nullptr;

  // These only describe it. Such a command finds its keys with `Keys::find`.
  std::string_view keyword = {};  ///< They follow this word, which is looked for from `first` on.
  bool is_half = false;           ///< They are the first half of the words that follow.
  bool is_unknown = false;

  [[nodiscard]] constexpr bool is_movable() const {
    return is_counted || !keyword.empty() || is_unknown;
  }
};

using KeyVisitor = absl::FunctionRef<void(std::size_t at, unsigned use)>;

struct Keys {
  std::array<KeySpec, 3> specs = {};
  int element = 0;  ///< A word that most likely names an element of the first key.

  /// Gives the word that names the last key's database, or 0 if that is the client's.
  std::size_t (*find_target_db)(Words) = nullptr;

  /// Stands in for `for_each_key_word`, where the options decide which words are keys.
  bool (*find)(Words, KeyVisitor) = nullptr;

  [[nodiscard]] constexpr bool empty() const { return specs[0].first == 0; }
};

constexpr Keys one_key(unsigned use) { return {{{{use, 1, 1}}}}; }
constexpr Keys key_and_element(unsigned use, int element = 2) { return {{{{use, 1, 1}}}, element}; }
constexpr Keys two_keys(unsigned first, unsigned second) {
  return {{{{first, 1, 1}, {second, 2, 2}}}};
}
constexpr Keys all_keys(unsigned use, int step = 1) { return {{{{use, 1, -1, step}}}}; }
constexpr Keys key_at(int at, unsigned use) { return {{{{use, at, at}}}}; }
constexpr Keys keys_before_timeout(unsigned use) { return {{{{use, 1, -2}}}}; }
constexpr Keys counted_keys(unsigned use, int count_at = 1) {
  return {{{{.use = use, .first = count_at, .is_counted = true}}}};
}

/// Calls `visit` with the index of each word that is a key, and its use. Returns false, having left
/// out the counted keys, unless their count is positive and that many words follow; or if a run has
/// no key.
bool for_each_key_word(const Keys& keys, Words words, KeyVisitor visit);

}  // namespace joinery::commands
