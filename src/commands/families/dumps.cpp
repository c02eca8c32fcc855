// DUMP and RESTORE; and SWAPDB, which sets a key aside in the same form.

#include "commands/deadline.hpp"
#include "commands/imports.hpp"
#include "commands/slot_routing.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"
#include "rdb/input.hpp"
#include "rdb/restoration.hpp"

namespace joinery::commands {
namespace {

void dump_key(Call& call) {
  Key key = call.key(1);
  key.exists() ? call.reply.bulk(rdb::payload_of(key)) : call.reply.null();
}

struct RestoreOptions {
  // A key's use here begins afresh, so IDLETIME and FREQ are only checked.
  explicit RestoreOptions(const Call& call) {
    bool has_idle_time = false;
    bool has_frequency = false;
    for (std::size_t at = 4; at < call.size(); ++at) {
      if (call.is(at, "replace")) {
        replaces = true;
      } else if (call.is(at, "absttl")) {
        time_form = kAtMillisecond;
      } else if (call.is_option(at, "idletime") && !has_frequency) {
        has_idle_time = true;
        require(call.integer(++at) >= 0, "ERR Invalid IDLETIME value, must be >= 0");
      } else {
        require(call.is_option(at, "freq") && !has_idle_time, kSyntaxError);
        has_frequency = true;
        require(std::in_range<std::uint8_t>(call.integer(++at)),
                "ERR Invalid FREQ value, must be >= 0 and <= 255");
      }
    }
  }

  bool replaces = false;
  TimeForm time_form = kInMilliseconds;
};

rdb::Restoration restoration_of(const Call& call, std::string_view bytes) try {
  const std::optional<rdb::Payload> payload = rdb::Payload::open(bytes);
  if (!payload) throw Error("ERR DUMP payload version or checksum are wrong");
  rdb::Restoration restoration(*payload, call.host.max_request());
  if (!restoration.flaw().empty()) throw Error("ERR " + restoration.flaw());
  return restoration;
} catch (const rdb::Damage&) {
  throw Error("ERR Bad data format");
}

std::size_t batch_bytes(keyspace::CopySize size) {
  return size.bytes + (size.cells * kElementOverhead);
}

void restore_key(Call& call) {
  const RestoreOptions options(call);
  require(options.replaces || !call.key(1).exists(), "BUSYKEY Target key name already exists.");
  require(call.integer(2) >= 0, "ERR Invalid TTL value, must be >= 0");
  const rdb::Restoration restoration = restoration_of(call, call[3]);
  std::optional<Milliseconds> deadline;
  if (call.integer(2) > 0) deadline = deadline_from(call, 2, options.time_form);
  if (keyspace::traits_of(restoration.kind()).is_ordered) call.require_level_two();
  require_writable(call, batch_bytes(restoration.size()));

  Key key = call.key(1);
  if (!deadline || *deadline >= call.keyspace.expiry_time()) {
    restoration.write_to(key, deadline);
    call.notify({EventClass::generic, "restore"}, key);
  } else if (key.exists()) {
    expire_at(call, key, *deadline);
  }
  call.reply.ok();
}

void swap_keys(Key& one, Key& other) {
  if (one.exists() && other.exists()) {
    const std::string saved = rdb::payload_of(one);
    const std::optional<Milliseconds> deadline = one.deadline();
    keyspace::copy_over(other, one);
    rdb::Restoration(rdb::Payload::open(saved).value(), SIZE_MAX).write_to(other, deadline);
  } else if (one.exists() || other.exists()) {
    Key& source = one.exists() ? one : other;
    keyspace::copy_over(source, one.exists() ? other : one);
    source.erase();
  }
}

void swap_databases(Call& call) {
  require_unsharded(call, "SWAPDB");
  std::ignore = call.integer(1, "ERR invalid first DB index");
  std::ignore = call.integer(2, "ERR invalid second DB index");
  const std::array dbs{call.db(1), call.db(2)};
  keyspace::Keyspace& keys = call.keyspace;
  for (const auto& [prefix, route] : keys.routes().all()) {
    require(route.to == keyspace::Route::To::anywhere || std::ranges::count(dbs, prefix.db) == 0,
            "ERR SWAPDB cannot move keys that have a home");
  }
  std::set<std::string> names;
  std::size_t bytes = 0;
  for (const keyspace::Db db : dbs) {
    if (dbs[0] == dbs[1]) break;
    for (const std::string& name : keys.keys_with_content(db, [](auto...) { return true; })) {
      const Key key = keys.key(db, name);
      if (!key.exists()) continue;
      bytes += (2 * name.size()) + batch_bytes(keyspace::copy_size(key));
      names.insert(name);
    }
  }
  require_writable(call, bytes);
  for (const std::string& name : names) {
    Key one = keys.key(dbs[0], name);
    Key other = keys.key(dbs[1], name);
    swap_keys(one, other);
  }
  if (!names.empty()) forget_imports(call);
  call.reply.ok();
}

}  // namespace

Family dump_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"dump", 2, dump_key, kReads, one_key(kRO | kAccess)},
      {"restore", -4, restore_key, kGrows | kDangerous, one_key(kOW | kUpdate)},
      {"swapdb", 3, swap_databases, kWrites | kEveryDatabase | kFast | kDangerous},
  });
  return {kCommands, Category::keyspace};
}

}  // namespace joinery::commands
