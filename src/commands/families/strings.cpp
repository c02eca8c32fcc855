#include "commands/counting.hpp"
#include "commands/deadline.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"

#include <algorithm>

namespace joinery::commands {
namespace {

void reply_string(const Call& call, const Key& key) {
  key.kind() == Kind::string ? call.reply.bulk(key.text().view()) : call.reply.null();
}

constexpr Event kWasSet{EventClass::string, "set"};

void overwrite(const Call& call, Key& key, std::string_view value,
               std::optional<Milliseconds> deadline = {}) {
  key.set(value, deadline);
  call.notify(kWasSet, key);
  if (deadline) call.notify(keyspace::kDeadlineSet, key);
}

// Returns the new length.
std::size_t write_part(const Call& call, Key& key, std::size_t offset, std::string_view part) {
  require_length(call, offset + part.size());
  const std::size_t length = std::max(key.text_size(), offset + part.size());
  require_writable(call, key.can_splice() ? part.size() + length - key.text_size() : length);
  key.splice(offset, part);
  return length;
}

// What `SET` and `GETEX` are told to do with the deadline.
struct DeadlineOption {
  // Takes the option at this word, if it is one and contradicts none before it.
  bool take(const Call& call, std::size_t& at, std::string_view keyword) {
    const TimeForm* given = time_option(call, at);
    if (given != nullptr && !has_keyword && (form == nullptr || form == given)) {
      form = given;
      time_at = ++at;
      return true;
    }
    if (form != nullptr || !call.is(at, keyword)) return false;
    return has_keyword = true;
  }

  [[nodiscard]] std::optional<Milliseconds> deadline(const Call& call) const {
    if (form == nullptr) return std::nullopt;
    return positive_deadline_from(call, time_at, *form);
  }

  const TimeForm* form = nullptr;
  std::size_t time_at = 0;
  bool has_keyword = false;  // KEEPTTL or PERSIST.
};

void get(Call& call) { reply_string(call, call.key(1, Kind::string)); }

void set(Call& call) {
  bool if_missing = false;
  bool if_present = false;
  bool gets = false;
  DeadlineOption option;
  for (std::size_t at = 3; at < call.size(); ++at) {
    if (call.is(at, "nx") && !if_present) {
      if_missing = true;
    } else if (call.is(at, "xx") && !if_missing) {
      if_present = true;
    } else if (call.is(at, "get")) {
      gets = true;
    } else {
      require(option.take(call, at, "keepttl"), kSyntaxError);
    }
  }
  const std::optional<Milliseconds> deadline = option.deadline(call);

  Key key = call.key(1);
  const bool is_refused = (if_missing && key.exists()) || (if_present && !key.exists());
  if (gets) {
    Call::require_kind(key, Kind::string);
    reply_string(call, key);
  } else {
    is_refused ? call.reply.null() : call.reply.ok();
  }
  if (is_refused) return;
  if (option.has_keyword) {
    key.put({}, call[2]);
    call.notify(kWasSet, key);
  } else {
    overwrite(call, key, call[2], deadline);
  }
}

unsigned use_in_set(Words words) {
  const bool gets = std::ranges::any_of(words.subspan(3), [](std::string_view word) {
    return word.size() == 3 && lower_case(word) == "get";
  });
  return gets ? kRW | kAccess | kUpdate : kOW | kUpdate;
}

void set_if_missing(Call& call) {
  Key key = call.key(1);
  call.reply.integer(!key.exists());
  if (!key.exists()) overwrite(call, key, call[2]);
}

template <TimeForm Form>
void set_with_deadline(Call& call) {
  Key key = call.key(1);
  overwrite(call, key, call[3], positive_deadline_from(call, 2, Form));
  call.reply.ok();
}

void get_and_set(Call& call) {
  Key key = call.key(1, Kind::string);
  reply_string(call, key);
  overwrite(call, key, call[2]);
}

void get_and_delete(Call& call) {
  Key key = call.key(1, Kind::string);
  reply_string(call, key);
  const bool existed = key.exists();
  key.erase();
  if (existed) call.notify(keyspace::kDeleted, key);
}

void get_and_expire(Call& call) {
  DeadlineOption option;
  for (std::size_t at = 2; at < call.size(); ++at) {
    require(option.take(call, at, "persist"), kSyntaxError);
  }
  Key key = call.key(1, Kind::string);
  reply_string(call, key);
  if (!key.exists()) return;
  if (const auto deadline = option.deadline(call)) expire_at(call, key, *deadline);
  if (option.has_keyword) clear_deadline(call, key);
}

void get_many(Call& call) {
  call.keyspace.prefetch(call.session.db, call.words.subspan(1));
  call.reply.array(call.size() - 1);
  for (std::size_t at = 1; at < call.size(); ++at) reply_string(call, call.key(at));
}

void set_pairs(const Call& call) {
  for (std::size_t at = 1; at < call.size(); at += 2) {
    Key key = call.key(at);
    overwrite(call, key, call[at + 1]);
  }
}

void set_many(Call& call) {
  call.require_pairs(1);
  set_pairs(call);
  call.reply.ok();
}

void set_many_if_missing(Call& call) {
  call.require_pairs(1);
  bool are_missing = true;
  for (std::size_t at = 1; at < call.size(); at += 2) are_missing &= !call.key(at).exists();
  if (are_missing) set_pairs(call);
  call.reply.integer(are_missing);
}

void length(Call& call) { call.reply.integer(call.key(1, Kind::string).text_size()); }

void append(Call& call) {
  Key key = call.key(1, Kind::string);
  call.reply.integer(write_part(call, key, key.text_size(), call[2]));
  call.notify({EventClass::string, "append"}, key);
}

void get_range(Call& call) {
  std::int64_t first = call.integer(2);
  std::int64_t last = call.integer(3);
  const Key key = call.key(1, Kind::string);
  const auto size = static_cast<std::int64_t>(key.text_size());
  const bool is_backwards = last < first && first < 0;
  if (first < 0) first = std::max<std::int64_t>(first + size, 0);
  if (last < 0) last = std::max<std::int64_t>(last + size, 0);
  last = std::min(last, size - 1);
  call.reply.bulk(is_backwards || last < first
                      ? ""
                      : key.part(std::size_t(first), std::size_t(last - first + 1)).view());
}

void set_range(Call& call) {
  require(call.integer(2) >= 0, "ERR offset is out of range");
  const auto offset = static_cast<std::size_t>(call.integer(2));
  Key key = call.key(1, Kind::string);
  call.reply.integer(call[3].empty() ? key.text_size() : write_part(call, key, offset, call[3]));
  if (!call[3].empty()) call.notify({EventClass::string, "setrange"}, key);
}

void add(Call& call, std::int64_t step) {
  Key key = call.key(1, Kind::string);
  increment(call, key, {}, step);
}

void subtract(Call& call) {
  require(call.integer(2) != INT64_MIN, "ERR decrement would overflow");
  add(call, -call.integer(2));
}

void add_float(Call& call) {
  Key key = call.key(1, Kind::string);
  increment_float(call, key, {}, call[2]);
}

}  // namespace

Family string_commands() {
  static constexpr Keys kSetKey{
      {{{.use = kRW | kAccess | kUpdate, .first = 1, .last = 1, .use_in = use_in_set}}}};
  static constexpr auto kCommands = std::to_array<Command>({
      {"append", 3, append, kGrows | kFast, one_key(kRW | kInsert)},
      {"decr", 2, [](Call& call) { add(call, -1); }, kGrows | kFast,
       one_key(kRW | kAccess | kUpdate)},
      {"decrby", 3, subtract, kGrows | kFast, one_key(kRW | kAccess | kUpdate)},
      {"get", 2, get, kReads | kFast, one_key(kRO | kAccess)},
      {"getdel", 2, get_and_delete, kWrites | kFast, one_key(kRW | kAccess | kDelete)},
      {"getex", -2, get_and_expire, kWrites | kFast, one_key(kRW | kAccess | kUpdate)},
      {"getrange", 4, get_range, kReads, one_key(kRO | kAccess)},
      {"getset", 3, get_and_set, kGrows | kFast, one_key(kRW | kAccess | kUpdate)},
      {"incr", 2, [](Call& call) { add(call, 1); }, kGrows | kFast,
       one_key(kRW | kAccess | kUpdate)},
      {"incrby", 3, [](Call& call) { add(call, call.integer(2)); }, kGrows | kFast,
       one_key(kRW | kAccess | kUpdate)},
      {"incrbyfloat", 3, add_float, kGrows | kFast, one_key(kRW | kAccess | kUpdate)},
      {"mget", -2, get_many, kReads | kFast, all_keys(kRO | kAccess)},
      {"mset", -3, set_many, kGrows, all_keys(kOW | kUpdate, 2)},
      {"msetnx", -3, set_many_if_missing, kGrows, all_keys(kOW | kInsert, 2)},
      {"psetex", 4, set_with_deadline<kInMilliseconds>, kGrows, one_key(kOW | kUpdate)},
      {"set", -3, set, kGrows, kSetKey},
      {"setex", 4, set_with_deadline<kInSeconds>, kGrows, one_key(kOW | kUpdate)},
      {"setnx", 3, set_if_missing, kGrows | kFast, one_key(kOW | kInsert)},
      {"setrange", 4, set_range, kGrows, one_key(kRW | kUpdate)},
      {"strlen", 2, length, kReads | kFast, one_key(kRO)},
      {"substr", 4, get_range, kReads, one_key(kRO | kAccess)},
  });
  return {kCommands, Category::string};
}

}  // namespace joinery::commands
