#include "commands/blocking.hpp"

#include "commands/numbers.hpp"

namespace joinery::commands {
namespace {

Milliseconds checked_patience(const Call& call, Milliseconds patience) {
  require(patience >= 0, "ERR timeout is negative");
  require(patience <= INT64_MAX - call.keyspace.now(), "ERR timeout is out of range");
  return patience;
}

}  // namespace

void take_or_block(Call& call, const Sources& sources, Take take) {
  for (std::size_t at = sources.first; at < sources.first + sources.count; ++at) {
    Key key = call.key(at, sources.kind);
    if (!key.exists()) continue;
    take(call, key);
    return;
  }
  if (!sources.patience || !call.may_wait) {
    call.reply.null_array();
    return;
  }

  Block& block = call.session.block.emplace(Block{.patience = *sources.patience});
  for (const std::string_view name : call.words.subspan(sources.first, sources.count))
    block.awaited.push_back({std::string(name), std::string(name_of(sources.kind))});
  block.serve = [kind = sources.kind, take = std::move(take)](Call& served, std::size_t index) {
    Key key = served.keyspace.key(served.session.db, served.session.block->awaited[index].key);
    if (key.kind() != kind) return false;
    take(served, key);
    return true;
  };
}

Milliseconds patience_in_seconds(const Call& call, std::size_t at) {
  const std::optional<long double> seconds = to_float(call[at]);
  if (!seconds) throw Error("ERR timeout is not a float or out of range");
  const long double milliseconds = std::ceil(*seconds * 1000);
  return checked_patience(
      call, std::abs(milliseconds) < 0x1p63L ? static_cast<Milliseconds>(milliseconds) : -1);
}

Milliseconds patience_in_milliseconds(const Call& call, std::size_t at) {
  return checked_patience(call, call.integer(at, "ERR timeout is not an integer or out of range"));
}

MultiPop::MultiPop(const Call& call, bool blocks, Kind kind, std::string_view first_end,
                   std::string_view second_end)
    : sources{.kind = kind, .first = blocks ? 3U : 2U} {
  sources.count = call.at_least(1, sources.first - 1, "ERR numkeys should be greater than 0");
  const std::size_t end_at = sources.first + sources.count;
  is_second_end = call.is(end_at, second_end);
  require(is_second_end || call.is(end_at, first_end), kSyntaxError);
  const bool has_count = call.is_option(end_at + 1, "count");
  if (has_count) count = call.at_least(1, end_at + 2, "ERR count should be greater than 0");
  require(call.size() == end_at + (has_count ? 3 : 1), kSyntaxError);
  if (blocks) sources.patience = patience_in_seconds(call, 1);
}

}  // namespace joinery::commands
