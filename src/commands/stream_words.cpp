#include "commands/stream_words.hpp"

#include <fmt/format.h>

#include <charconv>

namespace joinery::commands {
namespace {

constexpr Milliseconds kSeenTimePrecision = 1000;

std::optional<std::uint64_t> to_id_part(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

StreamId required_id(std::string_view text, std::uint64_t sequence) {
  const std::optional<StreamId> id = to_stream_id(text, sequence);
  if (!id) throw Error(kInvalidStreamId);
  return *id;
}

StreamId id_or_end(std::string_view text, std::uint64_t sequence) {
  if (text == "-" || text == "+") return text == "-" ? StreamId() : StreamId::max();
  return required_id(text, sequence);
}

}  // namespace

std::optional<StreamId> to_stream_id(std::string_view text, std::uint64_t sequence) {
  const std::size_t dash = text.find('-');
  const std::optional<std::uint64_t> first = to_id_part(text.substr(0, dash));
  const std::optional<std::uint64_t> second =
      dash == std::string_view::npos ? sequence : to_id_part(text.substr(dash + 1));
  return first && second ? std::optional(StreamId{*first, *second}) : std::nullopt;
}

StreamId stream_id(const Call& call, std::size_t at) { return required_id(call[at], 0); }
StreamId stream_id_or_end(const Call& call, std::size_t at) { return id_or_end(call[at], 0); }

StreamId range_start(const Call& call, std::size_t at) {
  if (!call[at].starts_with('(')) return id_or_end(call[at], 0);
  const StreamId id = required_id(call[at].substr(1), 0);
  require(id != StreamId::max(), "ERR invalid start ID for the interval");
  return id.next();
}

StreamId range_end(const Call& call, std::size_t at) {
  if (!call[at].starts_with('(')) return id_or_end(call[at], UINT64_MAX);
  const StreamId id = required_id(call[at].substr(1), UINT64_MAX);
  require(id != StreamId(), "ERR invalid end ID for the interval");
  return id.previous();
}

std::string id_text(StreamId id) { return fmt::format("{}-{}", id.milliseconds, id.sequence); }

void reply_id(Reply& reply, StreamId id) {
  std::array<char, 42> text{};
  char* end = std::to_chars(text.begin(), &text[20], id.milliseconds).ptr;
  *end++ = '-';
  reply.bulk({text.begin(), std::to_chars(end, text.end(), id.sequence).ptr});
}

void reply_fields(Reply& reply, const keyspace::stream_cells::Fields& fields) {
  reply.array(2 * fields.size());
  fields.for_each_word([&](std::string_view word) { reply.bulk(word); });
}

void reply_entry(Reply& reply, const Stream::Entry& entry) {
  reply.array(2);
  reply_id(reply, entry.id);
  reply_fields(reply, entry.fields);
}

void reply_entries(Reply& reply, const Stream& stream, StreamId from, StreamId to,
                   Direction direction, std::size_t count) {
  const std::size_t mark = reply.mark();
  std::size_t found = 0;
  stream.visit_from(from, direction, [&](const Stream::Entry& entry) {
    if (direction == Direction::forward ? entry.id > to : entry.id < to) return false;
    reply_entry(reply, entry);
    return ++found < count;
  });
  reply.array_since(mark, found);
}

void require_group(const Key& key, const Group& group, std::string_view ending) {
  if (key.exists() && group.exists()) return;
  throw Error(fmt::format("NOGROUP No such key '{}' or consumer group '{}'{}", key.name(),
                          group.name(), ending));
}

void require_group_of_key(const Key& key, const Group& group) {
  if (group.exists()) return;
  throw Error(fmt::format("NOGROUP No such consumer group '{}' for key name '{}'", group.name(),
                          key.name()));
}

void note_consumer(const Call& call, const Key& key, Group& group, std::string_view consumer,
                   bool is_polling) {
  const Milliseconds now = call.keyspace.now();
  const std::optional<Milliseconds> seen_at = group.seen_at(consumer);
  if (seen_at && now - *seen_at < (is_polling ? kSeenTimePrecision : 1)) return;
  group.set_seen_at(consumer, now);
  if (!seen_at) call.notify({EventClass::stream, "xgroup-createconsumer"}, key);
}

}  // namespace joinery::commands
