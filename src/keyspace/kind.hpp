#pragma once

#include "keyspace/level.hpp"

#include <array>
#include <optional>
#include <string_view>

namespace joinery::keyspace {

/// What a cell is part of. Where concurrent writes leave several types under one key, the first
/// shows.
enum class Kind : std::uint8_t {
  string,
  // These two are *overlays*: they read as part of the key's string.
  bit,
  sketch,

  hash,
  set,
  zset,
  list,
  stream,
  // These two are only ever in deltas. See `Drafts`.
  draft,
  splice,
};

struct KindTraits {
  std::string_view type;    ///< As `TYPE` gives it.
  std::uint8_t code;        ///< In the formats.
  bool is_ordered = false;  ///< Its cells are kept in order of name.
  bool has_slots = false;
};

inline constexpr auto kKindTraits = std::to_array<KindTraits>({
    {.type = "string", .code = 0, .has_slots = true},
    {.type = "string", .code = 6, .is_ordered = true},
    {.type = "string", .code = 7},
    {.type = "hash", .code = 1, .has_slots = true},
    {.type = "set", .code = 2},
    {.type = "zset", .code = 3, .has_slots = true},
    {.type = "list", .code = 4, .is_ordered = true},
    {.type = "stream", .code = 5, .is_ordered = true},
    {.type = "string", .code = 8},
    {.type = "string", .code = 9},
});

/// The codes from this one on need level 2.
inline constexpr std::uint8_t kFirstLevelTwoCode = 4;

/// The types besides the string.
inline constexpr std::array kCollectionTypes{Kind::hash, Kind::set, Kind::zset, Kind::list,
                                             Kind::stream};

constexpr const KindTraits& traits_of(Kind kind) {
  return kKindTraits[static_cast<std::size_t>(kind)];
}

constexpr std::string_view name_of(Kind kind) { return traits_of(kind).type; }
constexpr bool is_overlay(Kind kind) { return kind == Kind::bit || kind == Kind::sketch; }

constexpr std::optional<Kind> kind_with_code(unsigned code) {
  for (std::size_t at = 0; at < kKindTraits.size(); ++at) {
    if (kKindTraits[at].code == code) return static_cast<Kind>(at);
  }
  return std::nullopt;
}

}  // namespace joinery::keyspace
