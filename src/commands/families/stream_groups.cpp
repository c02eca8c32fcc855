// XGROUP, XACK and XPENDING.

#include "commands/stream_words.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

// The options of XGROUP CREATE and SETID.
struct StartOptions {
  explicit StartOptions(const Call& call) {
    for (std::size_t at = 5; at < call.size(); ++at) {
      if (call.is(at, "mkstream") && call.is(1, "create")) {
        makes_stream = true;
        continue;
      }
      if (!call.is_option(at, "entriesread")) throw wrong_subcommand_words(call);
      const std::int64_t count = call.integer(++at);
      require(count >= -1, "ERR value for ENTRIESREAD must be positive or -1");
      entries_read = count < 0 ? std::nullopt : std::optional<std::uint64_t>(count);
    }
  }

  bool makes_stream = false;
  std::optional<std::uint64_t> entries_read;
};

Key key_of_group(const Call& call, bool may_be_missing = false) {
  Key key = call.key(2, Kind::stream);
  require(key.exists() || may_be_missing,
          "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want "
          "to use "
          "the MKSTREAM option to create an empty stream automatically.");
  return key;
}

void create_group(Call& call) {
  const StartOptions options(call);
  Key key = key_of_group(call, options.makes_stream);
  if (call.size() > 8) throw wrong_subcommand_words(call);
  Stream stream(key);
  const StreamId start = call[4] == "$" ? stream.last_id() : stream_id(call, 4);
  Group group(stream, call[3]);
  require(!group.exists(), "BUSYGROUP Consumer Group name already exists");
  group.create({start, options.entries_read});
  call.notify({EventClass::stream, "xgroup-create"}, key);
  call.reply.ok();
}

void restart_group(Call& call) {
  const StartOptions options(call);
  Key key = key_of_group(call);
  Stream stream(key);
  Group group(stream, call[3]);
  require_group_of_key(key, group);
  if (call.size() > 7) throw wrong_subcommand_words(call);
  group.start_at(
      {call[4] == "$" ? stream.last_id() : stream_id_or_end(call, 4), options.entries_read});
  call.notify({EventClass::stream, "xgroup-setid"}, key);
  call.reply.ok();
}

void destroy_group(Call& call) {
  Key key = key_of_group(call);
  Stream stream(key);
  Group group(stream, call[3]);
  call.reply.integer(group.exists());
  if (!group.exists()) return;
  group.destroy();
  call.notify({EventClass::stream, "xgroup-destroy"}, key);
}

void create_consumer(Call& call) {
  Key key = key_of_group(call);
  Stream stream(key);
  Group group(stream, call[3]);
  require_group_of_key(key, group);
  const bool is_new = !group.seen_at(call[4]);
  if (is_new) note_consumer(call, key, group, call[4], /*is_polling=*/false);
  call.reply.integer(is_new);
}

void delete_consumer(Call& call) {
  Key key = key_of_group(call);
  Stream stream(key);
  Group group(stream, call[3]);
  require_group_of_key(key, group);
  const bool existed = group.seen_at(call[4]).has_value();
  call.reply.integer(group.remove_consumer(call[4]));
  if (existed) call.notify({EventClass::stream, "xgroup-delconsumer"}, key);
}

void acknowledge_entries(Call& call) {
  Key key = call.key(1, Kind::stream);
  Stream stream(key);
  Group group(stream, call[2]);
  std::vector<StreamId> ids;
  if (group.exists()) {
    for (std::size_t at = 3; at < call.size(); ++at) ids.push_back(stream_id(call, at));
  }
  std::size_t count = 0;
  for (const StreamId id : ids) count += group.acknowledge(id) ? 1U : 0U;
  call.reply.integer(count);
}

void summarise_pending(Reply& reply, const Group& group) {
  std::map<std::string_view, std::size_t> counts;
  std::optional<StreamId> first;
  StreamId last;
  group.visit_pending({}, [&](StreamId id, const Group::Pending& pending) {
    first = first.value_or(id);
    last = id;
    ++counts[pending.consumer];
    return true;
  });
  reply.array(4);
  reply.integer(group.pending_count());
  for (const StreamId id : {first.value_or(last), last}) first ? reply_id(reply, id) : reply.null();
  first ? reply.array(counts.size()) : reply.null_array();
  for (const auto& [consumer, count] : counts)
    reply.list(std::array{std::string(consumer), std::to_string(count)});
}

struct PendingQuery {
  explicit PendingQuery(const Call& call) {
    require(call.size() >= 6 && call.size() <= 9, kSyntaxError);
    const bool has_idle = call.is(3, "idle");
    if (has_idle) least_idle = call.integer(4);
    const std::size_t at = has_idle ? 5 : 3;
    require(at + 3 <= call.size(), kSyntaxError);
    count = call.integer(at + 2);
    start = range_start(call, at);
    end = range_end(call, at + 1);
    if (at + 3 < call.size()) consumer = call[at + 3];
  }

  Milliseconds least_idle = 0;
  std::int64_t count = 0;
  StreamId start;
  StreamId end;
  std::optional<std::string_view> consumer;
};

void list_pending(const Call& call, const Group& group, const PendingQuery& query) {
  Reply& reply = call.reply;
  const std::size_t mark = reply.mark();
  std::size_t found = 0;
  group.visit_pending(query.start, [&](StreamId id, const Group::Pending& pending) {
    if (id > query.end || std::cmp_greater_equal(found, query.count)) return false;
    const Milliseconds idle = std::max<Milliseconds>(call.keyspace.now() - pending.delivered_at, 0);
    if (idle < query.least_idle || query.consumer.value_or(pending.consumer) != pending.consumer)
      return true;
    reply.array(4);
    reply_id(reply, id);
    reply.bulk(pending.consumer);
    reply.integer(idle);
    reply.integer(pending.deliveries);
    ++found;
    return true;
  });
  reply.array_since(mark, found);
}

void show_pending(Call& call) {
  const std::optional<PendingQuery> query =
      call.size() == 3 ? std::nullopt : std::optional(PendingQuery(call));
  Key key = call.key(1, Kind::stream);
  Stream stream(key);
  const Group group(stream, call[2]);
  require_group(key, group);
  query ? list_pending(call, group, *query) : summarise_pending(call.reply, group);
}

}  // namespace

Family stream_group_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"xack", -4, acknowledge_entries, kWrites | kFast, one_key(kRW | kUpdate)},
      {"xgroup", -2, list_subcommands},
      {"xgroup|create", -5, create_group, kGrows | kLevelTwo, key_at(2, kRW | kInsert)},
      {"xgroup|createconsumer", 5, create_consumer, kGrows, key_at(2, kRW | kInsert)},
      {"xgroup|delconsumer", 5, delete_consumer, kWrites, key_at(2, kRW | kDelete)},
      {"xgroup|destroy", 4, destroy_group, kWrites, key_at(2, kRW | kDelete)},
      {"xgroup|help", 2, list_subcommands},
      {"xgroup|setid", -5, restart_group, kWrites, key_at(2, kRW | kUpdate)},
      {"xpending", -3, show_pending, kReads, one_key(kRO | kAccess)},
  });
  return {kCommands, Category::stream};
}

}  // namespace joinery::commands
