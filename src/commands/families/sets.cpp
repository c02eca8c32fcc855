#include "commands/algebra.hpp"
#include "commands/collections.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

constexpr Kind kSet = Kind::set;

void add_elements(Call& call) {
  Key key = call.key(1, kSet);
  const std::size_t before = key.elements(kSet).size();
  for (const std::string_view name : call.words.subspan(2)) key.put({kSet, name}, "");
  call.reply.integer(key.elements(kSet).size() - before);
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
    target.put({kSet, call[3]}, "");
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
  if (has_count) call.reply.set(names.size());
  if (!has_count && names.empty()) call.reply.null();
  for (const std::string& name : names) call.reply.bulk(name);
  for (const std::string& name : names) key.remove({kSet, name});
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
  Key target = call.key(1);
  target.erase();
  for (const std::string& name : names) target.put({kSet, name}, "");
  call.reply.integer(names.size());
}

void count_common_elements(Call& call) {
  const std::size_t count = call.at_least(1, 1, "ERR numkeys should be greater than 0");
  require(count <= call.size() - 2, "ERR Number of keys can't be greater than number of args");
  const std::size_t limit = cardinality_limit(call, 2 + count);
  call.reply.integer(combine(Operation::intersect, operands(call, 2, count, kSet), limit).size());
}

}  // namespace

Family set_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"sadd", -3, add_elements, kGrows, kKeyAndElement},
      {"scard", 2, count_elements<kSet>, kReads, kOneKey},
      {"sdiff", -2, combine_sets<Operation::subtract>, kReads, kAllKeys},
      {"sdiffstore", -3, store_combined_sets<Operation::subtract>, kGrows, kAllKeys},
      {"sinter", -2, combine_sets<Operation::intersect>, kReads, kAllKeys},
      {"sintercard", -3, count_common_elements, kReads, {.count_at = 1}},
      {"sinterstore", -3, store_combined_sets<Operation::intersect>, kGrows, kAllKeys},
      {"sismember", 3, has_element<kSet>, kReads, kKeyAndElement},
      {"smembers", 2, list_elements, kReads, kOneKey},
      {"smismember", -3, has_elements, kReads, kOneKey},
      {"smove", 4, move_element, kWrites, kTwoKeys},
      {"spop", -2, pop_elements, kWrites, kOneKey},
      {"srandmember", -2, [](Call& call) { random_elements(call, kSet); }, kReads, kOneKey},
      {"srem", -3, remove_elements<kSet>, kWrites, kKeyAndElement},
      {"sscan", -3, [](Call& call) { scan_elements(call, kSet); }, kReads, kOneKey},
      {"sunion", -2, combine_sets<Operation::unite>, kReads, kAllKeys},
      {"sunionstore", -3, store_combined_sets<Operation::unite>, kGrows, kAllKeys},
  });
  return kCommands;
}

}  // namespace joinery::commands
