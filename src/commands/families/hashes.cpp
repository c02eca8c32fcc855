#include "commands/collections.hpp"
#include "commands/counting.hpp"
#include "commands/numbers.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

constexpr Kind kHash = Kind::hash;
constexpr Event kFieldSet{EventClass::hash, "hset"};
constexpr Event kFieldRemoved{EventClass::hash, "hdel"};

void reply_field(const Call& call, const Key& key, std::string_view name) {
  const std::optional<Element> field = key.elements(kHash).find(name);
  field ? call.reply.bulk(field->text().view()) : call.reply.null();
}

// Returns how many are new.
std::size_t set_fields(const Call& call) {
  call.require_pairs(2);
  Key key = call.key(1, kHash);
  const std::size_t before = key.elements(kHash).size();
  for (std::size_t at = 2; at < call.size(); at += 2) key.put({kHash, call[at]}, call[at + 1]);
  call.notify(kFieldSet, key);
  return key.elements(kHash).size() - before;
}

void set_fields_and_confirm(Call& call) {
  set_fields(call);
  call.reply.ok();
}

void set_field_if_missing(Call& call) {
  Key key = call.key(1, kHash);
  const bool is_missing = !key.elements(kHash).find(call[2]);
  if (is_missing) {
    key.put({kHash, call[2]}, call[3]);
    call.notify(kFieldSet, key);
  }
  call.reply.integer(is_missing);
}

void get_field(Call& call) { reply_field(call, call.key(1, kHash), call[2]); }

void get_fields(Call& call) {
  const Key key = call.key(1, kHash);
  call.reply.array(call.size() - 2);
  for (const std::string_view name : call.words.subspan(2)) reply_field(call, key, name);
}

template <bool Names, bool Values>
void list_fields(Call& call) {
  const Key key = call.key(1, kHash);
  const Elements fields = key.elements(kHash);
  Names&& Values ? call.reply.map(fields.size()) : call.reply.array(fields.size());
  fields.for_each([&](Element field) {
    if (Names) call.reply.bulk(field.name());
    if (Values) call.reply.bulk(field.text().view());
  });
}

void field_length(Call& call) {
  call.reply.integer(call.key(1, kHash).cell({kHash, call[2]}).text().view().size());
}

void add_to_field(Call& call) {
  const std::int64_t step = call.integer(3);
  Key key = call.key(1, kHash);
  increment(call, key, {kHash, call[2]}, step);
}

void add_float_to_field(Call& call) {
  const std::optional<long double> step = to_float(call[3]);
  if (!step) throw Error(kNotAFloat);
  require(std::isfinite(*step), "ERR value is NaN or Infinity");
  Key key = call.key(1, kHash);
  increment_float(call, key, {kHash, call[2]}, call[3]);
}

}  // namespace

Family hash_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"hdel", -3, remove_elements<kHash, kFieldRemoved>, kWrites | kFast,
       key_and_element(kRW | kDelete)},
      {"hexists", 3, has_element<kHash>, kReads | kFast, key_and_element(kRO)},
      {"hget", 3, get_field, kReads | kFast, key_and_element(kRO | kAccess)},
      {"hgetall", 2, list_fields<true, true>, kReads, one_key(kRO | kAccess)},
      {"hincrby", 4, add_to_field, kGrows | kFast, key_and_element(kRW | kAccess | kUpdate)},
      {"hincrbyfloat", 4, add_float_to_field, kGrows | kFast,
       key_and_element(kRW | kAccess | kUpdate)},
      {"hkeys", 2, list_fields<true, false>, kReads, one_key(kRO | kAccess)},
      {"hlen", 2, count_elements<kHash>, kReads | kFast, one_key(kRO)},
      {"hmget", -3, get_fields, kReads | kFast, key_and_element(kRO | kAccess)},
      {"hmset", -4, set_fields_and_confirm, kGrows | kFast, key_and_element(kRW | kUpdate)},
      {"hrandfield", -2, [](Call& call) { random_elements(call, kHash); }, kReads,
       one_key(kRO | kAccess)},
      {"hscan", -3, [](Call& call) { scan_elements(call, kHash); }, kReads, one_key(kRO | kAccess)},
      {"hset", -4, [](Call& call) { call.reply.integer(set_fields(call)); }, kGrows | kFast,
       key_and_element(kRW | kUpdate)},
      {"hsetnx", 4, set_field_if_missing, kGrows | kFast, key_and_element(kRW | kInsert)},
      {"hstrlen", 3, field_length, kReads | kFast, key_and_element(kRO)},
      {"hvals", 2, list_fields<false, true>, kReads, one_key(kRO | kAccess)},
  });
  return {kCommands, Category::hash};
}

}  // namespace joinery::commands
