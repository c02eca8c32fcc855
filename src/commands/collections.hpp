#pragma once

// What the commands on hashes, sets and sorted sets have in common.

#include "commands/call.hpp"

namespace joinery::commands {

/// `HLEN`, `SCARD` and `ZCARD`.
template <Kind Of>
void count_members(Call& call) {
  call.reply.integer(call.key(1, Of).members(Of).size());
}

/// `HEXISTS` and `SISMEMBER`.
template <Kind Of>
void has_member(Call& call) {
  call.reply.integer(call.key(1, Of).members(Of).find(call[2]).has_value());
}

/// `HDEL`, `SREM` and `ZREM`. Each writes even for an absent member, which another site may hold.
template <Kind Of>
void remove_members(Call& call) {
  Key key = call.key(1, Of);
  const std::size_t before = key.members(Of).size();
  for (const std::string_view name : call.words.subspan(2)) key.remove({Of, name});
  call.reply.integer(before - key.members(Of).size());
}

/// `HSCAN`, `SSCAN` and `ZSCAN`.
void scan_members(Call& call, Kind kind);

/// `HRANDFIELD`, `SRANDMEMBER` and `ZRANDMEMBER`.
void random_members(Call& call, Kind kind);

/// That many different members, or all.
std::vector<Member> sample(const Members& members, std::size_t count, keyspace::Random& random);

}  // namespace joinery::commands
