#include "commands/scan.hpp"
#include "commands/slot_routing.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"
#include "keyspace/types/copy.hpp"

#include <ranges>

namespace joinery::commands {
namespace {

constexpr const char* kSameObjects = "ERR source and destination objects are the same";

// It writes even for a missing key, which another site may hold.
void delete_keys(Call& call) {
  std::size_t deleted = 0;
  for (std::size_t at = 1; at < call.size(); ++at) {
    Key key = call.key(at);
    const bool existed = key.exists();
    key.erase();
    if (!existed) continue;
    ++deleted;
    call.notify(keyspace::kDeleted, key);
  }
  call.reply.integer(deleted);
}

void count_existing(Call& call) {
  std::size_t existing = 0;
  for (std::size_t at = 1; at < call.size(); ++at) {
    if (call.key(at).exists()) ++existing;
  }
  call.reply.integer(existing);
}

void get_type(Call& call) {
  const std::optional<Kind> kind = call.key(1).kind();
  call.reply.status(kind ? name_of(*kind) : "none");
}

// The events are given in each key's own database. With one for leaving, the source is deleted.
void copy_between(const Call& call, Key& source, Key& target, keyspace::Db target_db,
                  std::string_view left, std::string_view arrived) {
  require_copy_writable(call, source);
  keyspace::copy_over(source, target);
  if (!left.empty()) {
    source.erase();
    call.notify({EventClass::generic, left}, source);
  }
  call.keyspace.events().tell({EventClass::generic, arrived}, target_db, target.name());
}

template <bool Replaces>
void rename_key(Call& call) {
  Key source = call.key(1);
  require(source.exists(), "ERR no such key");
  Key target = call.key(2);
  const bool moves = call[1] != call[2] && (Replaces || !target.exists());
  if (moves) copy_between(call, source, target, call.session.db, "rename_from", "rename_to");
  Replaces ? call.reply.ok() : call.reply.integer(moves);
}

void move_key(Call& call) {
  require_unsharded(call, "MOVE");
  const keyspace::Db db = call.db(2);
  require(db != call.session.db, kSameObjects);
  Key source = call.key(1);
  Key target = call.keyspace.key(db, call[1]);
  const bool moves = source.exists() && !target.exists();
  if (moves) copy_between(call, source, target, db, "move_from", "move_to");
  call.reply.integer(moves);
}

std::size_t find_db_option(Words words) {
  std::size_t found = 0;
  for (std::size_t at = 3; at + 1 < words.size(); ++at) {
    if (words[at].size() == 2 && lower_case(words[at]) == "db") found = ++at;
  }
  return found;
}

void copy_key(Call& call) {
  keyspace::Db db = call.session.db;
  bool replaces = false;
  for (std::size_t at = 3; at < call.size(); ++at) {
    if (call.is_option(at, "db")) {
      db = call.db(++at);
    } else {
      require(call.is(at, "replace"), kSyntaxError);
      replaces = true;
    }
  }
  if (db != 0) require_unsharded(call, "Copying to another database");
  require(db != call.session.db || call[1] != call[2], kSameObjects);
  Key source = call.key(1);
  Key target = call.keyspace.key(db, call[2]);
  const bool copies = source.exists() && (replaces || !target.exists());
  if (copies) copy_between(call, source, target, db, "", "copy_to");
  call.reply.integer(copies);
}

std::vector<std::string_view> keys_from(const Call& call, keyspace::Cursor& cursor,
                                        const ScanOptions& options) {
  std::vector<std::string_view> names;
  // While slots move, a shard also has copies of another's keys.
  const auto is_own = [shards = call.host.shards()](std::string_view name) {
    return shards == nullptr ||
           shards->local.access(keyspace::hash_slot_of(name)) >= sharding::Access::leaving;
  };
  cursor = call.keyspace.scan(call.session.db, cursor, options.count,
                              [&](std::string_view name, Kind kind) {
                                if ((!options.type || options.type == name_of(kind)) &&
                                    options.admits(name) && is_own(name))
                                  names.push_back(name);
                              });
  return names;
}

void list_keys(Call& call) {
  keyspace::Cursor cursor = 0;
  call.reply.list(keys_from(call, cursor, {.pattern = call[1], .count = SIZE_MAX}));
}

void scan_keys(Call& call) {
  keyspace::Cursor cursor = cursor_from(call, 1);
  const std::vector<std::string_view> names = keys_from(call, cursor, scan_options(call, 2));
  call.reply.array(2);
  call.reply.bulk(std::to_string(cursor));
  call.reply.list(names);
}

void random_key(Call& call) {
  const std::optional<std::string> name = call.keyspace.any_key(call.session.db);
  name ? call.reply.bulk(*name) : call.reply.null();
}

void count_keys(Call& call) { call.reply.integer(call.keyspace.size(call.session.db)); }

}  // namespace

Family key_commands() {
  static constexpr Keys kCopied{.specs = two_keys(kRO | kAccess, kOW | kUpdate).specs,
                                .find_target_db = find_db_option};
  static constexpr Keys kMoved{.specs = one_key(kRW | kAccess | kUpdate).specs,
                               .find_target_db = [](Words) { return std::size_t{2}; }};
  static constexpr auto kCommands = std::to_array<Command>({
      {"copy", -3, copy_key, kGrows, kCopied},
      {"dbsize", 1, count_keys, kReads | kWholeDatabase | kFast, {}, prepare_count},
      {"del", -2, delete_keys, kWrites, all_keys(kRM | kDelete)},
      {"exists", -2, count_existing, kPeeks | kFast, all_keys(kRO)},
      {"keys", 2, list_keys, kReads | kWholeDatabase | kDangerous},
      {"move", 3, move_key, kWrites | kFast, kMoved},
      {"randomkey", 1, random_key, kReads | kWholeDatabase, {}, prepare_count},
      {"rename", 3, rename_key<true>, kWrites, two_keys(kRW | kAccess | kDelete, kOW | kUpdate)},
      {"renamenx", 3, rename_key<false>, kWrites | kFast,
       two_keys(kRW | kAccess | kDelete, kOW | kInsert)},
      {"scan", -2, scan_keys, kReads | kWholeDatabase},
      {"touch", -2, count_existing, kReads | kFast, all_keys(kRO)},
      {"type", 2, get_type, kPeeks | kFast, one_key(kRO)},
      {"unlink", -2, delete_keys, kWrites | kFast, all_keys(kRM | kDelete)},
  });
  return {kCommands, Category::keyspace};
}

}  // namespace joinery::commands
