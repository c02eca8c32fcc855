// Pushing to lists, reading them and editing them. list_pops.cpp has the pops and moves.

#include "commands/table.hpp"
#include "commands/write_limit.hpp"
#include "keyspace/types/list.hpp"

namespace joinery::commands {
namespace {

using keyspace::List;
using keyspace::Side;

struct IndexRange {
  IndexRange(std::int64_t from, std::int64_t to, std::size_t list_size) {
    const auto size = static_cast<std::int64_t>(list_size);
    from = std::max<std::int64_t>(from < 0 ? from + size : from, 0);
    to = std::min(to < 0 ? to + size : to, size - 1);
    if (from > to) return;
    first = static_cast<std::size_t>(from);
    count = static_cast<std::size_t>(to - from + 1);
  }

  std::size_t first = 0;
  std::size_t count = 0;
};

std::optional<std::size_t> index_in(const List& list, std::int64_t index) {
  const std::size_t from_left = static_cast<std::size_t>(index) + (index < 0 ? list.size() : 0);
  return from_left < list.size() ? std::optional(from_left) : std::nullopt;
}

template <Side To, bool OnlyIfPresent>
void push_elements(Call& call) {
  Key key = call.key(1, Kind::list);
  if (!OnlyIfPresent || key.exists()) {
    List(key).push(To, call.words.subspan(2));
    call.notify({EventClass::list, To == Side::left ? "lpush" : "rpush"}, key);
  }
  call.reply.integer(List(key).size());
}

void list_length(Call& call) {
  call.reply.integer(call.key(1, Kind::list).elements(Kind::list).size());
}

void list_range(Call& call) {
  const std::int64_t from = call.integer(2);
  const std::int64_t to = call.integer(3);
  Key key = call.key(1, Kind::list);
  const IndexRange range(from, to, List(key).size());
  call.reply.array(range.count);
  List(key).visit(range.first, range.count,
                  [&](std::string_view element) { call.reply.bulk(element); });
}

void get_at_index(Call& call) {
  Key key = call.key(1, Kind::list);
  const List list(key);
  const std::optional<std::size_t> index =
      key.exists() ? index_in(list, call.integer(2)) : std::nullopt;
  index ? call.reply.bulk(list.at(*index)) : call.reply.null();
}

void set_at_index(Call& call) {
  Key key = call.key(1, Kind::list);
  require(key.exists(), "ERR no such key");
  List list(key);
  const std::optional<std::size_t> index = index_in(list, call.integer(2));
  if (!index) throw Error("ERR index out of range");
  list.set(*index, call[3]);
  call.notify({EventClass::list, "lset"}, key);
  call.reply.ok();
}

void insert_beside(Call& call) {
  require(call.is(2, "before") || call.is(2, "after"), kSyntaxError);
  Key key = call.key(1, Kind::list);
  List list(key);
  std::size_t index = 0;
  list.visit_from(Side::left, [&](std::string_view, std::string_view element) {
    if (element == call[3]) return false;
    ++index;
    return true;
  });
  if (index == list.size()) {
    call.reply.integer(key.exists() ? -1 : 0);
    return;
  }
  require(list.insert(index + (call.is(2, "after") ? 1 : 0), call[4]),
          "ERR too many insertions have gone between each other at that place; COPY the list to "
          "make room");
  call.notify({EventClass::list, "linsert"}, key);
  call.reply.integer(list.size());
}

void remove_equal(Call& call) {
  const std::int64_t count = call.integer(2);
  const std::uint64_t most =
      count < 0 ? -static_cast<std::uint64_t>(count) : static_cast<std::uint64_t>(count);
  Key key = call.key(1, Kind::list);
  List list(key);
  std::vector<std::string> positions;
  list.visit_from(count < 0 ? Side::right : Side::left,
                  [&](std::string_view position, std::string_view element) {
                    if (element == call[3]) positions.emplace_back(position);
                    return most == 0 || positions.size() < most;
                  });
  require_removals_writable(call, positions.size());
  for (const std::string& position : positions) list.remove(position);
  if (!positions.empty()) call.notify_removal({EventClass::list, "lrem"}, key);
  call.reply.integer(positions.size());
}

void trim_list(Call& call) {
  const std::int64_t from = call.integer(2);
  const std::int64_t to = call.integer(3);
  Key key = call.key(1, Kind::list);
  call.reply.ok();
  if (!key.exists()) return;
  List list(key);
  const IndexRange kept(from, to, list.size());
  require_removals_writable(call, list.size() - kept.count);
  const auto ignore = [](std::string_view) {};
  for (std::size_t left = kept.first; left > 0; --left) list.pop(Side::left, ignore);
  while (list.size() > kept.count) list.pop(Side::right, ignore);
  call.notify_removal({EventClass::list, "ltrim"}, key);
}

struct PositionQuery {
  explicit PositionQuery(const Call& call) {
    for (std::size_t at = 3; at < call.size(); at += 2) {
      if (call.is_option(at, "rank")) {
        rank = call.between(-INT64_MAX, INT64_MAX, at + 1);
        require(
            rank != 0,
            "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... "
            "or use negative to start from the end of the list");
      } else if (call.is_option(at, "count")) {
        count = call.at_least(0, at + 1, "ERR COUNT can't be negative");
      } else {
        require(call.is_option(at, "maxlen"), kSyntaxError);
        most_compared = call.at_least(0, at + 1, "ERR MAXLEN can't be negative");
      }
    }
  }

  std::int64_t rank = 1;
  // For each, 0 is no limit.
  std::optional<std::size_t> count;
  std::size_t most_compared = 0;
};

void find_indexes(Call& call) {
  const PositionQuery query(call);
  Key key = call.key(1, Kind::list);
  const List list(key);
  std::vector<std::size_t> found;
  std::int64_t to_skip = std::abs(query.rank) - 1;
  std::size_t compared = 0;
  list.visit_from(query.rank < 0 ? Side::right : Side::left,
                  [&](std::string_view, std::string_view element) {
                    ++compared;
                    if (element == call[2] && to_skip-- <= 0) {
                      found.push_back(query.rank < 0 ? list.size() - compared : compared - 1);
                      if (found.size() == query.count.value_or(1)) return false;
                    }
                    return compared != query.most_compared;
                  });
  if (query.count) call.reply.array(found.size());
  if (!query.count && found.empty()) call.reply.null();
  for (const std::size_t index : found) call.reply.integer(index);
}

}  // namespace

Family list_commands() {
  constexpr unsigned kPushes = kGrows | kLevelTwo | kFast;
  static constexpr auto kCommands = std::to_array<Command>({
      {"lindex", 3, get_at_index, kReads, one_key(kRO | kAccess)},
      {"linsert", 5, insert_beside, kGrows, one_key(kRW | kInsert)},
      {"llen", 2, list_length, kReads | kFast, one_key(kRO)},
      {"lpos", -3, find_indexes, kReads, one_key(kRO | kAccess)},
      {"lpush", -3, push_elements<Side::left, false>, kPushes, one_key(kRW | kInsert)},
      {"lpushx", -3, push_elements<Side::left, true>, kGrows | kFast, one_key(kRW | kInsert)},
      {"lrange", 4, list_range, kReads, one_key(kRO | kAccess)},
      {"lrem", 4, remove_equal, kWrites, one_key(kRW | kDelete)},
      {"lset", 4, set_at_index, kGrows, one_key(kRW | kUpdate)},
      {"ltrim", 4, trim_list, kWrites, one_key(kRW | kDelete)},
      {"rpush", -3, push_elements<Side::right, false>, kPushes, one_key(kRW | kInsert)},
      {"rpushx", -3, push_elements<Side::right, true>, kGrows | kFast, one_key(kRW | kInsert)},
  });
  return {kCommands, Category::list};
}

}  // namespace joinery::commands
