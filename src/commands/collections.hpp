#pragma once

// What the commands on hashes, sets and sorted sets have in common.

#include "commands/call.hpp"

namespace joinery::commands {

/// `HLEN`, `SCARD` and `ZCARD`.
template <Kind Of>
void count_elements(Call& call) {
  call.reply.integer(call.key(1, Of).elements(Of).size());
}

/// `HEXISTS` and `SISMEMBER`.
template <Kind Of>
void has_element(Call& call) {
  call.reply.integer(call.key(1, Of).elements(Of).find(call[2]).has_value());
}

/// `HDEL`, `SREM` and `ZREM`. Each writes even for an absent element, which another site may hold.
template <Kind Of, const Event& Removal>
void remove_elements(Call& call) {
  Key key = call.key(1, Of);
  const std::size_t before = key.elements(Of).size();
  for (const std::string_view name : call.words.subspan(2)) key.remove({Of, name});
  const std::size_t removed = before - key.elements(Of).size();
  call.reply.integer(removed);
  if (removed > 0) call.notify_removal(Removal, key);
}

/// `HSCAN`, `SSCAN` and `ZSCAN`.
void scan_elements(Call& call, Kind kind);

/// `HRANDFIELD`, `SRANDMEMBER` and `ZRANDMEMBER`.
void random_elements(Call& call, Kind kind);

/// That many different elements, or all.
std::vector<Element> sample(const Elements& elements, std::size_t count, keyspace::Random& random);

}  // namespace joinery::commands
