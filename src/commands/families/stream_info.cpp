// XINFO.

#include "commands/stream_words.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

Reply& named(Reply& reply, std::string_view name) {
  reply.bulk(name);
  return reply;
}

void reply_if_known(Reply& reply, std::optional<std::uint64_t> number) {
  number ? reply.integer(*number) : reply.null();
}

Key described_key(const Call& call) {
  Key key = call.key(2, Kind::stream);
  require(key.exists(), "ERR no such key");
  return key;
}

// Three fields.
void describe_progress(Reply& reply, const Group& group) {
  const Group::Progress progress = group.progress();
  reply_id(named(reply, "last-delivered-id"), progress.id);
  reply_if_known(named(reply, "entries-read"), progress.entries_read);
  reply_if_known(named(reply, "lag"), group.lag());
}

void describe_consumers(Call& call) {
  Key key = described_key(call);
  Stream stream(key);
  const Group group(stream, call[3]);
  require_group_of_key(key, group);
  Reply& reply = call.reply;
  const auto consumers = group.consumers();
  reply.array(consumers.size());
  for (const auto& [name, consumer] : consumers) {
    reply.map(3);
    named(reply, "name").bulk(name);
    named(reply, "pending").integer(consumer.pending);
    named(reply, "idle").integer(std::max<Milliseconds>(call.keyspace.now() - consumer.seen_at, 0));
  }
}

void describe_groups(Call& call) {
  Key key = described_key(call);
  Stream stream(key);
  Reply& reply = call.reply;
  const std::vector<std::string> names = Group::names_in(stream);
  reply.array(names.size());
  for (const std::string& name : names) {
    const Group group(stream, name);
    reply.map(6);
    named(reply, "name").bulk(name);
    named(reply, "consumers").integer(group.consumers().size());
    named(reply, "pending").integer(group.pending_count());
    describe_progress(reply, group);
  }
}

// Of one consumer, or else of all, each with its consumer.
void describe_pending(Reply& reply, const Group& group, std::optional<std::string_view> consumer,
                      std::size_t count) {
  const std::size_t mark = reply.mark();
  std::size_t found = 0;
  group.visit_pending({}, [&](StreamId id, const Group::Pending& pending) {
    if (consumer.value_or(pending.consumer) != pending.consumer) return true;
    reply.array(consumer ? 3 : 4);
    reply_id(reply, id);
    if (!consumer) reply.bulk(pending.consumer);
    reply.integer(pending.delivered_at);
    reply.integer(pending.deliveries);
    return ++found < count;
  });
  reply.array_since(mark, found);
}

void describe_fully(Reply& reply, const Group& group, std::size_t count) {
  reply.map(7);
  named(reply, "name").bulk(group.name());
  describe_progress(reply, group);
  named(reply, "pel-count").integer(group.pending_count());
  describe_pending(named(reply, "pending"), group, std::nullopt, count);
  const auto consumers = group.consumers();
  named(reply, "consumers").array(consumers.size());
  for (const auto& [name, consumer] : consumers) {
    reply.map(4);
    named(reply, "name").bulk(name);
    named(reply, "seen-time").integer(consumer.seen_at);
    named(reply, "pel-count").integer(consumer.pending);
    describe_pending(named(reply, "pending"), group, name, std::min(count, consumer.pending));
  }
}

// Nothing without FULL.
std::optional<std::size_t> full_count(const Call& call) {
  if (call.size() == 3) return std::nullopt;
  const bool has_count = call.size() == 6 && call.is(4, "count");
  if (!call.is(3, "full") || (call.size() != 4 && !has_count)) throw wrong_subcommand_words(call);
  const std::int64_t count = has_count ? call.integer(5) : -1;
  if (count == 0) return SIZE_MAX;
  return count < 0 ? 10 : count;
}

void describe_stream(Call& call) {
  Key key = described_key(call);
  Stream stream(key);
  const std::optional<std::size_t> count = full_count(call);
  const std::optional<Stream::Entry> first = stream.outermost(Direction::forward);
  const std::vector<std::string> groups = Group::names_in(stream);

  Reply& reply = call.reply;
  reply.map(count ? 9 : 10);
  named(reply, "length").integer(stream.size());
  for (const char* name : {"radix-tree-keys", "radix-tree-nodes"})
    named(reply, name).integer(stream.cells().blocks());
  reply_id(named(reply, "last-generated-id"), stream.last_id());
  reply_id(named(reply, "max-deleted-entry-id"), stream.last_deleted_id());
  named(reply, "entries-added").integer(stream.entries_added());
  reply_id(named(reply, "recorded-first-entry-id"), first ? first->id : StreamId());
  if (count) {
    reply_entries(named(reply, "entries"), stream, {}, StreamId::max(), Direction::forward, *count);
    named(reply, "groups").array(groups.size());
    for (const std::string& name : groups) describe_fully(reply, Group(stream, name), *count);
    return;
  }
  named(reply, "groups").integer(groups.size());
  for (const auto& [name, entry] : {std::pair("first-entry", first),
                                    std::pair("last-entry", stream.outermost(Direction::backward))})
    entry ? reply_entry(named(reply, name), *entry) : named(reply, name).null();
}

}  // namespace

Family stream_info_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"xinfo", -2, list_subcommands},
      {"xinfo|consumers", 4, describe_consumers, kReads, key_at(2, kRO | kAccess)},
      {"xinfo|groups", 3, describe_groups, kReads, key_at(2, kRO | kAccess)},
      {"xinfo|help", 2, list_subcommands},
      {"xinfo|stream", -3, describe_stream, kReads, key_at(2, kRO | kAccess)},
  });
  return {kCommands, Category::stream};
}

}  // namespace joinery::commands
