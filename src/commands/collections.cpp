#include "commands/collections.hpp"

#include "commands/numbers.hpp"
#include "commands/scan.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace joinery::commands {
namespace {

// A negative count asks for that many whatever the size, so a short request could run for minutes.
constexpr std::int64_t kMaxRepeats = 1'000'000;

// Whether Redis would keep a sorted set of these in its compact form.
bool is_compact(const Elements& elements) {
  if (elements.size() > 128) return false;
  bool are_short = true;
  elements.for_each([&](Element element) { are_short &= element.name().size() <= 64; });
  return are_short;
}

// That form holds a whole score up to 2^62 as an integer, and `ZSCAN` alone shows it so.
std::string scanned_score_text(double score, const Elements& elements) {
  const bool differs = std::abs(score) >= 1e17 && std::abs(score) <= 0x1p62;
  return differs && is_compact(elements) ? std::to_string(static_cast<std::int64_t>(score))
                                         : score_text(score);
}

}  // namespace

void scan_elements(Call& call, Kind kind) {
  const keyspace::Cursor from = cursor_from(call, 2);
  const Key key = call.key(1, kind);
  const ScanOptions options = key.exists() ? scan_options(call, 3) : ScanOptions();
  std::vector<Element> found;
  const keyspace::Cursor next = key.elements(kind).scan(from, options.count, [&](Element element) {
    if (options.admits(element.name())) found.push_back(element);
  });

  call.reply.array(2);
  call.reply.bulk(std::to_string(next));
  call.reply.array(found.size() * (kind == Kind::set ? 1 : 2));
  for (const Element element : found) {
    call.reply.bulk(element.name());
    if (kind == Kind::hash) call.reply.bulk(element.text().view());
    if (kind == Kind::zset)
      call.reply.bulk(scanned_score_text(element.score(), key.elements(kind)));
  }
}

void random_elements(Call& call, Kind kind) {
  Reply& reply = call.reply;
  keyspace::Random& random = call.keyspace.random();
  if (call.size() == 2) {
    const Key key = call.key(1, kind);
    key.exists() ? reply.bulk(key.elements(kind).any(random).name()) : reply.null();
    return;
  }

  require(kind != Kind::set || call.size() == 3, kSyntaxError);
  const std::int64_t count = call.integer(2);
  const bool has_values = call.is(3, kind == Kind::hash ? "withvalues" : "withscores");
  require(call.size() == (has_values ? 4 : 3), kSyntaxError);
  require(count >= -kMaxRepeats, "ERR value is out of range: a count is at least -1000000");
  const Key key = call.key(1, kind);
  const Elements elements = key.elements(kind);
  std::vector<Element> chosen;
  if (count >= 0) chosen = sample(elements, static_cast<std::size_t>(count), random);
  while (!elements.empty() && std::ssize(chosen) < -count) chosen.push_back(elements.any(random));

  has_values ? reply.pairs(chosen.size()) : reply.array(chosen.size());
  for (const Element element : chosen) {
    if (has_values) reply.pair();
    reply.bulk(element.name());
    if (has_values)
      kind == Kind::hash ? reply.bulk(element.text().view()) : reply.score(element.score());
  }
}

std::vector<Element> sample(const Elements& elements, std::size_t count, keyspace::Random& random) {
  std::vector<Element> chosen;
  if (count >= elements.size() / 3) {
    elements.for_each([&](Element element) { chosen.push_back(element); });
    std::ranges::shuffle(chosen, random);
    if (count < chosen.size()) chosen.erase(chosen.begin() + std::ptrdiff_t(count), chosen.end());
    return chosen;
  }
  std::unordered_set<const char*> taken;
  while (chosen.size() < count) {
    const Element element = elements.any(random);
    if (taken.insert(element.name().begin()).second) chosen.push_back(element);
  }
  return chosen;
}

}  // namespace joinery::commands
