// XREAD and XREADGROUP.

#include "commands/blocking.hpp"
#include "commands/stream_words.hpp"
#include "commands/table.hpp"
#include "commands/write_limit.hpp"

#include <fmt/format.h>

namespace joinery::commands {
namespace {

class StreamRead {
 public:
  explicit StreamRead(const Call& call) : is_for_group_(call.is(0, "xreadgroup")) {
    std::size_t at = 1;
    while (!call.is_option(at, "streams")) at += take_option(call, at);
    first_key_ = at + 1;
    require((call.size() - first_key_) % 2 == 0,
            "ERR Unbalanced XREAD list of streams: for each stream key an ID or '$' must be "
            "specified.");
    require(!is_for_group_ || group_, "ERR Missing GROUP option for XREADGROUP");
    const std::size_t keys = (call.size() - first_key_) / 2;
    for (std::size_t key_at = first_key_; key_at < first_key_ + keys; ++key_at)
      after_.push_back(starting_id(call, key_at, key_at + keys));
  }

  void run(Call& call) && {
    const std::size_t mark = call.reply.mark();
    std::size_t found = 0;
    for (std::size_t index = 0; index < after_.size(); ++index) {
      Key key = call.keyspace.key(call.session.db, call[first_key_ + index]);
      if (!has_reply(key, index)) continue;
      reply_from(call, key, index);
      ++found;
    }
    if (found > 0) {
      call.reply.array_since(mark, found, call.reply.is_resp3() ? '%' : '*');
      return;
    }
    if (patience_ && call.may_wait) {
      std::move(*this).block(call);
    } else {
      call.reply.null_array();
    }
  }

 private:
  // Without COUNT, a reader that has blocked gets no more than this, as in Redis.
  static constexpr std::size_t kCountAfterBlocking = 1000;

  // Returns how many words it has.
  std::size_t take_option(const Call& call, std::size_t at) {
    if (call.is_option(at, "block")) {
      if (call.is_in_script)
        throw Error(
            fmt::format("ERR {} command is not allowed with BLOCK option from scripts", call[0]));
      patience_ = patience_in_milliseconds(call, at + 1);
      return 2;
    }
    if (call.is_option(at, "count")) {
      count_ = call.integer(at + 1) > 0 ? static_cast<std::size_t>(call.integer(at + 1)) : SIZE_MAX;
      return 2;
    }
    if (call.is(at, "noack")) {
      require(is_for_group_,
              "ERR The NOACK option is only supported by XREADGROUP. You called XREAD instead.");
      needs_acknowledging_ = false;
      return 1;
    }
    require(call.is(at, "group") && at + 2 < call.size(), kSyntaxError);
    require(is_for_group_,
            "ERR The GROUP option is only supported by XREADGROUP. You called XREAD instead.");
    group_ = call[at + 1];
    consumer_ = call[at + 2];
    return 3;
  }

  [[nodiscard]] StreamId starting_id(const Call& call, std::size_t key_at,
                                     std::size_t id_at) const {
    Key key = call.key(key_at, Kind::stream);
    Stream stream(key);
    if (group_) require_group(key, Group(stream, *group_), " in XREADGROUP with GROUP option");
    if (call[id_at] == "$") {
      require(!group_,
              "ERR The $ ID is meaningless in the context of XREADGROUP: you want to read the "
              "history of "
              "this consumer by specifying a proper ID, or use the > ID to get new messages. The $ "
              "ID would "
              "just return an empty result set.");
      return stream.last_id();
    }
    if (call[id_at] != ">") return stream_id(call, id_at);
    require(group_.has_value(),
            "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> "
            "<consumer> option.");
    return StreamId::max();
  }

  bool has_reply(Key& key, std::size_t index) const {
    Stream stream(key);
    if (group_) return after_[index] != StreamId::max() || Group(stream, *group_).has_new_entries();
    return stream.outermost(Direction::backward).value_or(Stream::Entry()).id > after_[index];
  }

  void reply_from(const Call& call, Key& key, std::size_t index) const {
    if (!call.reply.is_resp3()) call.reply.array(2);
    call.reply.bulk(key.name());
    Stream stream(key);
    if (!group_) {
      reply_entries(call.reply, stream, after_[index].next(), StreamId::max(), Direction::forward,
                    count_);
      return;
    }
    Group group(stream, *group_);
    after_[index] == StreamId::max() ? deliver_new(call, stream, group)
                                     : deliver_again(call, stream, group, after_[index]);
  }

  // This and the next write only once the reply is made, since it may be too large.
  void deliver_new(const Call& call, Stream& stream, Group& group) const {
    const std::vector<Group::NewEntry> entries = group.new_entries(count_);
    call.reply.array(entries.size());
    for (const Group::NewEntry& entry : entries)
      reply_entry(call.reply, stream.find(entry.id).value());
    require_writable(
        call, entries.size() * (group.name().size() + consumer_.size() + (3 * kElementOverhead)));

    note_consumer(call, stream.key(), group, consumer_, /*is_polling=*/false);
    group.deliver(entries);
    if (!needs_acknowledging_) return;
    for (const Group::NewEntry& entry : entries)
      group.set_pending(entry.id, {consumer_, call.keyspace.now()});
  }

  void deliver_again(const Call& call, Stream& stream, Group& group, StreamId after) const {
    const std::size_t mark = call.reply.mark();
    std::size_t found = 0;
    std::vector<std::pair<StreamId, std::uint64_t>> delivered;
    group.visit_pending(after.next(), [&](StreamId id, const Group::Pending& pending) {
      if (pending.consumer != consumer_) return true;
      if (const std::optional<Stream::Entry> entry = stream.find(id)) {
        reply_entry(call.reply, *entry);
        delivered.emplace_back(id, pending.deliveries + 1);
      } else {
        call.reply.array(2);
        reply_id(call.reply, id);
        call.reply.null_array();
      }
      return ++found < count_;
    });
    call.reply.array_since(mark, found);

    note_consumer(call, stream.key(), group, consumer_, /*is_polling=*/delivered.empty());
    for (const auto& [id, deliveries] : delivered)
      group.set_pending(id, {consumer_, call.keyspace.now(), deliveries});
  }

  void block(Call& call) && {
    Block& block = call.session.block.emplace(Block{.patience = patience_.value()});
    for (std::size_t index = 0; index < after_.size(); ++index) {
      const auto [milliseconds, sequence] = after_[index];
      block.awaited.push_back(
          {std::string(call[first_key_ + index]),
           group_ ? "group " + *group_ : fmt::format("after {}-{}", milliseconds, sequence)});
    }
    if (count_ == SIZE_MAX) count_ = kCountAfterBlocking;
    block.serve = [read = std::move(*this)](Call& served, std::size_t index) {
      return read.serve(served, index);
    };
  }

  [[nodiscard]] bool serve(const Call& call, std::size_t index) const {
    Key key = call.keyspace.key(call.session.db, call.session.block->awaited[index].key);
    if (group_) {
      require(key.kind() == Kind::stream, "UNBLOCKED the stream key no longer exists");
      Stream stream(key);
      require(Group(stream, *group_).exists(),
              "NOGROUP the consumer group this client was blocked on no longer exists");
    }
    if (key.kind() != Kind::stream || !has_reply(key, index)) return false;
    call.reply.is_resp3() ? call.reply.map(1) : call.reply.array(1);
    reply_from(call, key, index);
    return true;
  }

  bool is_for_group_;
  std::optional<std::string> group_;
  std::string consumer_;
  bool needs_acknowledging_ = true;
  std::size_t count_ = SIZE_MAX;
  std::optional<Milliseconds> patience_;
  std::size_t first_key_ = 0;
  std::vector<StreamId> after_;  // For a group, the greatest id stands for its new entries.
};

bool find_stream_keys(Words words, KeyVisitor visit) {
  std::size_t at = 1;
  for (; at < words.size() && lower_case(words[at]) != "streams"; ++at) {
    const std::string option = lower_case(words[at]);
    if (option == "group") {
      at += 2;
    } else if (option == "block" || option == "count") {
      ++at;
    } else if (option != "noack") {
      return false;
    }
  }
  if (at + 1 >= words.size() || (words.size() - at) % 2 == 0) return false;
  for (std::size_t index = 1; index <= (words.size() - at) / 2; ++index)
    visit(at + index, kRO | kAccess);
  return true;
}

constexpr Keys streams_from(int first) {
  return {.specs = {{{.use = kRO | kAccess,
                      .first = first,
                      .last = -1,
                      .keyword = "STREAMS",
                      .is_half = true}}},
          .find = find_stream_keys};
}

void read_streams(Call& call) { StreamRead(call).run(call); }

}  // namespace

Family stream_read_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"xread", -4, read_streams, kReads | kBlocks, streams_from(1)},
      {"xreadgroup", -7, read_streams, kWrites | kBlocks, streams_from(4)},
  });
  return {kCommands, Category::stream};
}

}  // namespace joinery::commands
