#pragma once

// Lists of a sorted set's elements, as its commands pass them on.

#include "commands/write_limit.hpp"

#include <vector>

namespace joinery::commands {

inline constexpr Kind kSortedSet = Kind::zset;

struct Scored {
  double score;
  std::string name;

  friend auto operator<=>(const Scored&, const Scored&) = default;
};

/// The ranks from `begin` up to, and without, `end`.
struct Ranks {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_reversed = false;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

inline std::vector<Scored> elements_at(const Key& key, Ranks ranks) {
  std::vector<Scored> found;
  found.reserve(ranks.size());
  key.elements(kSortedSet)
      .visit_ranks(ranks.begin, ranks.end, ranks.is_reversed,
                   [&](std::string_view name, double score) {
                     found.push_back({score, std::string(name)});
                   });
  return found;
}

inline void reply_scored(Reply& reply, const std::vector<Scored>& elements, bool with_scores) {
  with_scores ? reply.pairs(elements.size()) : reply.array(elements.size());
  for (const auto& [score, name] : elements) {
    if (with_scores) reply.pair();
    reply.bulk(name);
    if (with_scores) reply.score(score);
  }
}

inline void require_scored_writable(const Call& call, const std::vector<Scored>& elements) {
  std::size_t bytes = 0;
  for (const Scored& element : elements)
    bytes += kElementOverhead + element.name.size() + sizeof(element.score);
  require_writable(call, bytes);
}

inline void remove_scored(const Call& call, Key& key, const std::vector<Scored>& elements,
                          std::string_view event) {
  require_scored_writable(call, elements);
  for (const Scored& element : elements) key.remove({kSortedSet, element.name});
  if (!elements.empty()) call.notify_removal({EventClass::zset, event}, key);
}

/// A score as a register holds it. Like Redis's small sorted sets, it has no -0.
inline keyspace::ScoreBytes stored_score(double score) { return keyspace::ScoreBytes(score + 0.0); }

/// Makes them all that the key at this word holds, and replies with their number.
inline void store_scored(const Call& call, const std::vector<Scored>& elements,
                         std::string_view event, std::size_t key_at = 1) {
  require_scored_writable(call, elements);
  Key target = call.key(key_at);
  const bool existed = target.exists();
  target.erase();
  for (const auto& [score, name] : elements)
    target.put({kSortedSet, name}, stored_score(score).view());
  call.notify_stored({EventClass::zset, event}, target, existed);
  call.reply.integer(elements.size());
}

}  // namespace joinery::commands
