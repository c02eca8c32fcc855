#include "commands/algebra.hpp"
#include "commands/collections.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"

namespace joinery::commands {
namespace {

constexpr Kind kSet = Kind::set;
constexpr Event kMemberAdded{EventClass::set, "sadd"};
constexpr Event kMemberRemoved{EventClass::set, "srem"};

void add_elements(Call& call) {
  Key key = call.key(1, kSet);
  const std::size_t before = key.elements(kSet).size();
  for (const std::string_view name : call.words.subspan(2)) key.put({kSet, name}, "");
  const std::size_t added = key.elements(kSet).size() - before;
  call.reply.integer(added);
  if (added > 0) call.notify(kMemberAdded, key);
}

void list_elements(Call& call) {
  const Key key = call.key(1, kSet);
  call.reply.set(key.elements(kSet).size());
  key.elements(kSet).for_each([&](Element element) { call.reply.bulk(element.name()); });
}

void has_elements(Call& call) {
  const Key key = call.key(1, kSet);
  call.reply.array(call.size() - 2);
  for (const std::string_view name : call.words.subspan(2)) {
    call.reply.integer(key.elements(kSet).find(name).has_value());
  }
}

void move_element(Call& call) {
  if (!call.key(1).exists()) {
    call.reply.integer(0);
    return;
  }
  Key source = call.key(1, kSet);
  Key target = call.key(2, kSet);
  const bool is_there = source.elements(kSet).find(call[3]).has_value();
  if (is_there && call[1] != call[2]) {
    source.remove({kSet, call[3]});
    call.notify_removal(kMemberRemoved, source);
    const bool is_new = !target.elements(kSet).find(call[3]);
    target.put({kSet, call[3]}, "");
    if (is_new) call.notify(kMemberAdded, target);
  }
  call.reply.integer(is_there);
}

void pop_elements(Call& call) {
  require(call.size() <= 3, kSyntaxError);
  const bool has_count = call.size() == 3;
  const std::size_t count = has_count ? call.at_least(0, 2, kNotPositive) : 1;
  Key key = call.key(1, kSet);
  std::vector<std::string> names;
  for (const Element element : sample(key.elements(kSet), count, call.keyspace.random())) {
    names.emplace_back(element.name());
  }
  require_names_writable(call, names);
  if (has_count) call.reply.set(names.size());
  if (!has_count && names.empty()) call.reply.null();
  for (const std::string& name : names) call.reply.bulk(name);
  for (const std::string& name : names) key.remove({kSet, name});
  if (!names.empty()) call.notify_removal({EventClass::set, "spop"}, key);
}

template <Operation Which>
void combine_sets(Call& call) {
  const std::vector<Operand> sets = operands(call, 1, call.size() - 1, kSet);
  const std::vector<std::string_view> names = combine(Which, sets);
  call.reply.set(names.size());
  for (const std::string_view name : names) call.reply.bulk(name);
}

template <Operation Which>
void store_combined_sets(Call& call) {
  const std::vector<Operand> sets = operands(call, 2, call.size() - 2, kSet);
  const std::vector<std::string_view> borrowed = combine(Which, sets);
  const std::vector<std::string> names(borrowed.begin(), borrowed.end());
  require_names_writable(call, names);
  Key target = call.key(1);
  const bool existed = target.exists();
  target.erase();
  for (const std::string& name : names) target.put({kSet, name}, "");
  call.notify_stored({EventClass::set, lower_case(call[0])}, target, existed);
  call.reply.integer(names.size());
}

void count_common_elements(Call& call) {
  const std::size_t count = call.at_least(1, 1, "ERR numkeys should be greater than 0");
  require(count <= call.size() - 2, "ERR Number of keys can't be greater than number of args");
  const std::size_t limit = cardinality_limit(call, 2 + count);
  call.reply.integer(combine(Operation::intersect, operands(call, 2, count, kSet), limit).size());
}

constexpr Keys target_and_sources(unsigned use) {
  return {{{{use, 1, 1}, {kRO | kAccess, 2, -1}}}};
}

}  // namespace

Family set_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"sadd", -3, add_elements, kGrows | kFast, key_and_element(kRW | kInsert)},
      {"scard", 2, count_elements<kSet>, kReads | kFast, one_key(kRO)},
      {"sdiff", -2, combine_sets<Operation::subtract>, kReads, all_keys(kRO | kAccess)},
      {"sdiffstore", -3, store_combined_sets<Operation::subtract>, kGrows,
       target_and_sources(kOW | kUpdate)},
      {"sinter", -2, combine_sets<Operation::intersect>, kReads, all_keys(kRO | kAccess)},
      {"sintercard", -3, count_common_elements, kReads, counted_keys(kRO | kAccess)},
      {"sinterstore", -3, store_combined_sets<Operation::intersect>, kGrows,
       target_and_sources(kRW | kUpdate)},
      {"sismember", 3, has_element<kSet>, kReads | kFast, key_and_element(kRO)},
      {"smembers", 2, list_elements, kReads, one_key(kRO | kAccess)},
      {"smismember", -3, has_elements, kReads | kFast, one_key(kRO | kAccess)},
      {"smove", 4, move_element, kWrites | kFast, two_keys(kRW | kAccess | kDelete, kRW | kInsert)},
      {"spop", -2, pop_elements, kWrites | kFast, one_key(kRW | kAccess | kDelete)},
      {"srandmember", -2, [](Call& call) { random_elements(call, kSet); }, kReads,
       one_key(kRO | kAccess)},
      {"srem", -3, remove_elements<kSet, kMemberRemoved>, kWrites | kFast,
       key_and_element(kRW | kDelete)},
      {"sscan", -3, [](Call& call) { scan_elements(call, kSet); }, kReads, one_key(kRO | kAccess)},
      {"sunion", -2, combine_sets<Operation::unite>, kReads, all_keys(kRO | kAccess)},
      {"sunionstore", -3, store_combined_sets<Operation::unite>, kGrows,
       target_and_sources(kOW | kUpdate)},
  });
  return {kCommands, Category::set};
}

}  // namespace joinery::commands
