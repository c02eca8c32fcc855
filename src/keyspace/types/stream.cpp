#include "keyspace/types/stream.hpp"

#include "keyspace/digest.hpp"

namespace joinery::keyspace {
namespace {

using stream_cells::Part;
using stream_cells::prefix_of;

constexpr std::uint64_t kWriterTags = 1'000'000'000;

std::string entry_name(StreamId id) { return stream_cells::with_id(prefix_of(Part::entry), id); }

}  // namespace

std::size_t Stream::size() const {
  return cells().size() - cells().count_between("", prefix_of(Part::entry));
}

std::size_t Stream::count_before(StreamId id) const {
  return cells().count_between(prefix_of(Part::entry), entry_name(id));
}

stream_cells::Summary Stream::summary() const {
  const std::optional<Item> item = cells().find(prefix_of(Part::summary));
  return item ? stream_cells::Summary::read(item->value) : stream_cells::Summary();
}

std::uint64_t Stream::deleted() const {
  std::uint64_t count = 0;
  cells().visit_under(prefix_of(Part::deleted), "", [&](const Item& item) {
    count += stream_cells::read_number(item.value);
    return true;
  });
  return count;
}

StreamId Stream::last_id() const {
  return std::max(summary().last, outermost(Direction::backward).value_or(Entry()).id);
}

std::optional<Stream::Entry> Stream::find(StreamId id) const {
  const std::optional<Item> item = cells().find(entry_name(id));
  return item ? std::optional(Entry{id, {item->heading, item->value}}) : std::nullopt;
}

std::optional<Stream::Entry> Stream::outermost(Direction direction) const {
  std::optional<Entry> found;
  visit_from(direction == Direction::forward ? StreamId() : StreamId::max(), direction,
             [&](const Entry& entry) {
               found = entry;
               return false;
             });
  return found;
}

void Stream::visit_from(StreamId id, Direction direction, Visitor visit) const {
  cells().visit_from(entry_name(id), direction, [&](const Item& item) {
    return stream_cells::part_named(item.name) == Part::entry &&
           visit({stream_cells::id_in(item.name), {item.heading, item.value}});
  });
}

std::optional<StreamId> Stream::next_id(std::uint64_t milliseconds, bool may_be_later) const {
  const Context& context = key_.context();
  const std::uint64_t step = context.is_alone ? 1 : kWriterTags;
  const std::uint64_t tag = context.is_alone ? 0 : checksum(context.clock.replica().name()) % step;
  const StreamId last = last_id();
  if (milliseconds > last.milliseconds) return StreamId{milliseconds, tag};
  if (milliseconds < last.milliseconds && !may_be_later) return std::nullopt;

  const std::uint64_t gap = ((tag + step - 1 - (last.sequence % step)) % step) + 1;
  if (gap <= UINT64_MAX - last.sequence) return StreamId{last.milliseconds, last.sequence + gap};
  if (!may_be_later || last.milliseconds == UINT64_MAX) return std::nullopt;
  return StreamId{last.milliseconds + 1, tag};
}

void Stream::write(const stream_cells::Summary& summary) {
  key_.put({Kind::stream, prefix_of(Part::summary)}, summary.bytes());
}

void Stream::create() {
  if (!cells().find(prefix_of(Part::summary))) write({});
}

void Stream::add(StreamId id, std::span<const std::string_view> words) {
  key_.put({Kind::stream, entry_name(id)}, stream_cells::Fields::bytes(words));
}

void Stream::count_deleted(std::size_t more) {
  const std::string name = prefix_of(Part::deleted).append(key_.context().clock.replica().name());
  const std::optional<Item> old = cells().find(name);
  key_.put({Kind::stream, name},
           stream_cells::number_bytes(more + (old ? stream_cells::read_number(old->value) : 0)));
}

bool Stream::remove(StreamId id) {
  if (!find(id)) return false;
  stream_cells::Summary after = summary();
  after.last = last_id();
  after.last_deleted = std::max(after.last_deleted, id);
  write(after);
  count_deleted(1);
  key_.remove({Kind::stream, entry_name(id)});
  return true;
}

void Stream::remove_first(std::size_t count) {
  if (count == 0) return;
  if (count == size()) set_last_id(last_id(), std::nullopt, std::nullopt);
  count_deleted(count);
  for (; count > 0; --count)
    key_.remove({Kind::stream, entry_name(outermost(Direction::forward).value().id)});
}

void Stream::set_last_id(StreamId id, std::optional<std::uint64_t> entries_added,
                         std::optional<StreamId> last_deleted) {
  stream_cells::Summary after = summary();
  after.last = id;
  after.last_deleted = last_deleted.value_or(after.last_deleted);
  if (entries_added) after.added_offset = *entries_added - size() - deleted();
  write(after);
}

}  // namespace joinery::keyspace
