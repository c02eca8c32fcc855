#include "commands/collections.hpp"

#include "commands/numbers.hpp"
#include "commands/scan.hpp"

#include <algorithm>
#include <unordered_set>

namespace joinery::commands {
namespace {

// A negative count asks for that many whatever the size, so a short request could run for minutes.
constexpr std::int64_t kMaxRepeats = 1'000'000;

}  // namespace

void scan_members(Call& call, Kind kind) {
  const keyspace::Cursor from = cursor_from(call, 2);
  const Key key = call.key(1, kind);
  const ScanOptions options = key.exists() ? scan_options(call, 3) : ScanOptions();
  std::vector<Member> found;
  const keyspace::Cursor next = key.members(kind).scan(from, options.count, [&](Member member) {
    if (options.admits(member.name())) found.push_back(member);
  });

  call.reply.array(2);
  call.reply.bulk(std::to_string(next));
  call.reply.array(found.size() * (kind == Kind::set ? 1 : 2));
  for (const Member member : found) {
    call.reply.bulk(member.name());
    if (kind == Kind::hash) call.reply.bulk(member.text().view());
    if (kind == Kind::zset) call.reply.bulk(score_text(member.score()));
  }
}

void random_members(Call& call, Kind kind) {
  Reply& reply = call.reply;
  keyspace::Random& random = call.keyspace.random();
  if (call.size() == 2) {
    const Key key = call.key(1, kind);
    key.exists() ? reply.bulk(key.members(kind).any(random).name()) : reply.null();
    return;
  }

  require(kind != Kind::set || call.size() == 3, kSyntaxError);
  const std::int64_t count = call.integer(2);
  const bool has_values = call.is(3, kind == Kind::hash ? "withvalues" : "withscores");
  require(call.size() == (has_values ? 4 : 3), kSyntaxError);
  require(count >= -kMaxRepeats, "ERR value is out of range: a count is at least -1000000");
  const Key key = call.key(1, kind);
  const Members members = key.members(kind);
  std::vector<Member> chosen;
  if (count >= 0) chosen = sample(members, static_cast<std::size_t>(count), random);
  while (!members.empty() && std::ssize(chosen) < -count) chosen.push_back(members.any(random));

  has_values ? reply.pairs(chosen.size()) : reply.array(chosen.size());
  for (const Member member : chosen) {
    if (has_values) reply.pair();
    reply.bulk(member.name());
    if (has_values)
      kind == Kind::hash ? reply.bulk(member.text().view()) : reply.score(member.score());
  }
}

std::vector<Member> sample(const Members& members, std::size_t count, keyspace::Random& random) {
  std::vector<Member> chosen;
  if (count >= members.size() / 3) {
    members.for_each([&](Member member) { chosen.push_back(member); });
    std::ranges::shuffle(chosen, random);
    if (count < chosen.size()) chosen.erase(chosen.begin() + std::ptrdiff_t(count), chosen.end());
    return chosen;
  }
  std::unordered_set<const char*> taken;
  while (chosen.size() < count) {
    const Member member = members.any(random);
    if (taken.insert(member.name().begin()).second) chosen.push_back(member);
  }
  return chosen;
}

}  // namespace joinery::commands
