#include "commands/blocking.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"
#include "keyspace/types/list.hpp"

namespace joinery::commands {
namespace {

using keyspace::List;
using keyspace::Side;

Event popped_from(Side side) { return {EventClass::list, side == Side::left ? "lpop" : "rpop"}; }

void pop_one(const Call& call, Key& key, Side side) {
  List(key).pop(side, [&](std::string_view element) { call.reply.bulk(element); });
  call.notify_removal(popped_from(side), key);
}

// The reply comes first, since it may be too large.
void pop_many(const Call& call, Key& key, Side side, std::size_t count) {
  List list(key);
  count = std::min(count, list.size());
  call.reply.array(count);
  if (count == 0) return;
  require_removals_writable(call, count);
  std::size_t left = count;
  list.visit_from(side, [&](std::string_view, std::string_view element) {
    call.reply.bulk(element);
    return --left > 0;
  });
  for (; count > 0; --count) list.pop(side, [](std::string_view) {});
  call.notify_removal(popped_from(side), key);
}

template <Side From>
void pop_from_list(Call& call) {
  if (call.size() > 3) throw wrong_arity(lower_case(call[0]));
  const bool has_count = call.size() == 3;
  const std::size_t count = has_count ? call.at_least(0, 2, kNotPositive) : 1;
  Key key = call.key(1, Kind::list);
  if (key.exists()) {
    has_count ? pop_many(call, key, From, count) : pop_one(call, key, From);
  } else {
    has_count ? call.reply.null_array() : call.reply.null();
  }
}

template <Side From>
void pop_or_block(Call& call) {
  const Sources sources{Kind::list, 1, call.size() - 2, patience_in_seconds(call, call.size() - 1)};
  take_or_block(call, sources, [](Call& served, Key& key) {
    served.reply.array(2);
    served.reply.bulk(key.name());
    pop_one(served, key, From);
  });
}

template <bool Blocks>
void pop_from_first_list(Call& call) {
  const MultiPop pop(call, Blocks, Kind::list, "left", "right");
  take_or_block(call, pop.sources, [pop](Call& served, Key& key) {
    served.reply.array(2);
    served.reply.bulk(key.name());
    pop_many(served, key, pop.is_second_end ? Side::right : Side::left, pop.count);
  });
}

// It pushes first, so that a list of one that is rotated keeps its deadline.
void move_between(const Call& call, Key& source, std::string_view target_name, Side from, Side to) {
  std::optional<Key> other;
  if (target_name != source.name()) other.emplace(call.keyspace.key(call.session.db, target_name));
  Key& target = other ? *other : source;
  Call::require_kind(target, Kind::list);

  std::string position;
  std::string element;
  List(source).visit_from(from, [&](std::string_view its_position, std::string_view outermost) {
    position = its_position;
    element = outermost;
    return false;
  });
  call.reply.bulk(element);
  List(target).push(to, std::array<std::string_view, 1>{element});
  call.notify({EventClass::list, to == Side::left ? "lpush" : "rpush"}, target);
  List(source).remove(position);
  call.notify_removal(popped_from(from), source);
}

Side side_named(const Call& call, std::size_t at) {
  require(call.is(at, "left") || call.is(at, "right"), kSyntaxError);
  return call.is(at, "left") ? Side::left : Side::right;
}

template <bool Blocks>
void move_or_block(Call& call) {
  const bool has_sides = call.size() >= 5;
  const Side from = has_sides ? side_named(call, 3) : Side::right;
  const Side to = has_sides ? side_named(call, 4) : Side::left;
  const Milliseconds patience = Blocks ? patience_in_seconds(call, call.size() - 1) : 0;
  if (Key source = call.key(1, Kind::list); source.exists()) {
    move_between(call, source, call[2], from, to);
  } else if (Blocks && call.may_wait) {
    take_or_block(call, {.kind = Kind::list, .patience = patience},
                  [target = std::string(call[2]), from, to](Call& served, Key& key) {
                    move_between(served, key, target, from, to);
                  });
  } else {
    call.reply.null();
  }
}

}  // namespace

Family list_pop_commands() {
  constexpr unsigned kPopped = kRW | kAccess | kDelete;
  constexpr unsigned kAlwaysBlocks = kBlocks | kNoScript;
  static constexpr Keys kMoved = two_keys(kPopped, kRW | kInsert);
  static constexpr auto kCommands = std::to_array<Command>({
      {"blmove", 6, move_or_block<true>, kGrows | kAlwaysBlocks, kMoved},
      {"blmpop", -5, pop_from_first_list<true>, kWrites | kBlocks, counted_keys(kPopped, 2)},
      {"blpop", -3, pop_or_block<Side::left>, kWrites | kAlwaysBlocks,
       keys_before_timeout(kPopped)},
      {"brpop", -3, pop_or_block<Side::right>, kWrites | kAlwaysBlocks,
       keys_before_timeout(kPopped)},
      {"brpoplpush", 4, move_or_block<true>, kGrows | kAlwaysBlocks, kMoved},
      {"lmove", 5, move_or_block<false>, kGrows, kMoved},
      {"lmpop", -4, pop_from_first_list<false>, kWrites, counted_keys(kPopped)},
      {"lpop", -2, pop_from_list<Side::left>, kWrites | kFast, one_key(kPopped)},
      {"rpop", -2, pop_from_list<Side::right>, kWrites | kFast, one_key(kPopped)},
      {"rpoplpush", 3, move_or_block<false>, kGrows, kMoved},
  });
  return {kCommands, Category::list};
}

}  // namespace joinery::commands
