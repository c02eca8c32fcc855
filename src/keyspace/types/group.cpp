#include "keyspace/types/group.hpp"

namespace joinery::keyspace {
namespace {

using stream_cells::Part;
using stream_cells::with_id;

// What Redis can tell of how many entries have been added up to an id.
class EntryCounts {
 public:
  explicit EntryCounts(const Stream& stream)
      : size_(stream.size()),
        added_(stream.entries_added()),
        first_(stream.outermost(Direction::forward).value_or(Stream::Entry()).id),
        last_(stream.last_id()),
        last_deleted_(stream.last_deleted_id()) {}

  [[nodiscard]] std::uint64_t added() const { return added_; }

  [[nodiscard]] bool has_gaps_from(StreamId id) const {
    return size_ > 0 && last_deleted_ != StreamId() && last_deleted_ >= std::max(first_, id);
  }

  [[nodiscard]] std::optional<std::uint64_t> through(StreamId id) const {
    if (added_ == 0 || id == last_ || (size_ == 0 && id < last_)) return added_;
    if (id > last_ || id > first_ || (last_deleted_ != StreamId() && last_deleted_ >= first_))
      return std::nullopt;
    return added_ - size_ + (id == first_ ? 1 : 0);
  }

 private:
  std::uint64_t size_;
  std::uint64_t added_;
  StreamId first_;
  StreamId last_;
  StreamId last_deleted_;
};

}  // namespace

std::vector<std::string> Group::names_in(const Stream& stream) {
  std::set<std::string> names;
  for (const Part part : {Part::group, Part::restart}) {
    stream.cells().visit_under(prefix_of(part), "", [&](const Item& item) {
      names.emplace(stream_cells::group_in(item.name));
      return true;
    });
  }
  return {names.begin(), names.end()};
}

std::optional<Group::Start> Group::start() const {
  const auto start_of = [&](const Item& item) {
    return Start{{item.time, stream_.key().context().writers[item.writer]},
                 Progress::read(item.value)};
  };
  std::optional<Start> found;
  cells().visit_under(prefix(Part::group), "", [&](const Item& item) {
    if (Start creation = start_of(item); !found || creation.stamp < found->stamp)
      found = std::move(creation);
    return true;
  });
  const std::optional<Item> restart = cells().find(prefix(Part::restart));
  return restart && (!found || start_of(*restart).stamp > found->stamp) ? start_of(*restart)
                                                                        : found;
}

std::string Group::cursor_prefix(const Stamp& start) const {
  std::string bytes = prefix(Part::cursor);
  append_sortable(bytes, start.time);
  append_sized(bytes, start.writer.name());
  return bytes;
}

void Group::remove_all(const std::string& name_prefix) {
  std::vector<std::string> names;
  cells().visit_under(name_prefix, "", [&](const Item& item) {
    names.emplace_back(item.name);
    return true;
  });
  for (const std::string& name : names) stream_.key().remove({Kind::stream, name});
}

// A cursor may go only together with its start. Its writes have old stamps, so a tombstone would
// beat them at one member, and be forgotten already at another.
void Group::remove_cursors_of(Part starts) {
  std::vector<Stamp> stamps;
  cells().visit_under(prefix(starts), "", [&](const Item& item) {
    stamps.push_back({item.time, stream_.key().context().writers[item.writer]});
    return true;
  });
  for (const Stamp& stamp : stamps) remove_all(cursor_prefix(stamp));
}

void Group::create(const Progress& from) {
  Key& key = stream_.key();
  key.put({Kind::stream, prefix(Part::group).append(key.context().clock.replica().name())},
          from.bytes());
}

void Group::start_at(const Progress& from) {
  remove_cursors_of(Part::restart);
  stream_.key().put({Kind::stream, prefix(Part::restart)}, from.bytes());
}

void Group::destroy() {
  stream_.create();
  for (const Part starts : {Part::restart, Part::group}) remove_cursors_of(starts);
  for (const Part part : {Part::pending, Part::consumer, Part::restart, Part::group})
    remove_all(prefix(part));
  cells().set_bookmark(std::string(name_), std::nullopt);
}

Group::Progress Group::progress() const {
  Progress furthest = start().value().progress;
  std::optional<std::uint64_t> most_read;  // After a late entry, it is not the furthest cursor's.
  cells().visit_under(cursor_prefix(), "", [&](const Item& item) {
    const Progress cursor = Progress::read(item.value);
    if (cursor.id > furthest.id) furthest = cursor;
    most_read = std::max(most_read, cursor.entries_read);
    return true;
  });
  if (furthest.entries_read && most_read) furthest.entries_read = most_read;
  return furthest;
}

std::optional<std::uint64_t> Group::lag() const {
  const EntryCounts counts(stream_);
  if (counts.added() == 0 || (!stream_.key().context().is_alone && !has_new_entries())) return 0;
  const auto [id, counted] = progress();
  const std::optional<std::uint64_t> read =
      counted && !counts.has_gaps_from(id) ? counted : counts.through(id);
  return read ? std::optional(counts.added() - *read) : std::nullopt;
}

Group::Progress Group::safe_start() const {
  const Progress now = progress();
  const std::vector<NewEntry> next = new_entries(1);
  return next.empty() || next[0].id > now.id ? now : Progress{next[0].id.previous()};
}

// The bookmark saves looking at the entries that were delivered by the last call.
std::vector<Group::NewEntry> Group::new_entries(std::size_t count) const {
  const StreamId after = start().value().progress.id;
  if (after == StreamId::max()) return {};
  const Writers& writers = stream_.key().context().writers;
  Sequence::Bookmark bookmark{cursor_prefix(), with_id(prefix_of(Part::entry), after.next())};
  const std::string reader(name_);
  if (const Sequence::Bookmark* old = cells().bookmark(reader);
      old != nullptr && old->purpose == bookmark.purpose)
    bookmark.name = std::max(bookmark.name, old->name);

  std::vector<std::uint64_t> delivered_until(writers.names().size());
  cells().visit_under(bookmark.purpose, "", [&](const Item& cursor) {
    delivered_until[cursor.writer] = cursor.time;
    return true;
  });
  std::vector<NewEntry> found;
  cells().visit_from(std::string(bookmark.name), Direction::forward, [&](const Item& item) {
    if (found.empty()) bookmark.name = item.name;
    if (item.time > delivered_until[item.writer])
      found.push_back({stream_cells::id_in(item.name), {item.time, writers[item.writer]}});
    return found.size() < count;
  });
  cells().set_bookmark(reader, std::move(bookmark));
  return found;
}

void Group::deliver(std::span<const NewEntry> entries) {
  const EntryCounts counts(stream_);
  std::optional<std::uint64_t> read = progress().entries_read;
  std::map<ReplicaId, std::pair<Stamp, Progress>> cursors;
  for (const auto& [id, stamp] : entries) {
    read = read && !counts.has_gaps_from(id) ? *read + 1 : counts.through(id);
    if (auto& cursor = cursors[stamp.writer]; stamp > cursor.first) cursor = {stamp, {id, read}};
  }

  Key& key = stream_.key();
  key.begin_write();
  for (const auto& [writer, cursor] : cursors)
    key.put({Kind::stream, cursor_prefix().append(writer.name())}, cursor.second.bytes(),
            cursor.first);
}

std::size_t Group::pending_count() const {
  return cells().count_between(prefix(Part::pending),
                               with_id(prefix(Part::pending), StreamId::max()) + '\0');
}

std::optional<Group::Pending> Group::pending(StreamId id) const {
  const std::optional<Item> item = cells().find(with_id(prefix(Part::pending), id));
  return item ? std::optional(Pending::read(item->value)) : std::nullopt;
}

void Group::visit_pending(StreamId from, PendingVisitor visit) const {
  cells().visit_under(prefix(Part::pending), with_id("", from), [&](const Item& item) {
    return visit(stream_cells::id_in(item.name), Pending::read(item.value));
  });
}

void Group::set_pending(StreamId id, const Pending& pending) {
  stream_.key().put({Kind::stream, with_id(prefix(Part::pending), id)}, pending.bytes());
}

bool Group::acknowledge(StreamId id) {
  if (!pending(id)) return false;
  stream_.key().remove({Kind::stream, with_id(prefix(Part::pending), id)});
  return true;
}

// One that another site has removed meanwhile is listed for as long as it has an entry pending.
std::map<std::string, Group::Consumer> Group::consumers() const {
  std::map<std::string, Consumer> all;
  const std::string before_name = prefix(Part::consumer);
  cells().visit_under(before_name, "", [&](const Item& item) {
    all[std::string(item.name.substr(before_name.size()))].seen_at =
        static_cast<Milliseconds>(stream_cells::read_number(item.value));
    return true;
  });
  visit_pending({}, [&](StreamId, const Pending& pending) {
    ++all.try_emplace(std::string(pending.consumer), Consumer{pending.delivered_at})
          .first->second.pending;
    return true;
  });
  return all;
}

std::optional<Milliseconds> Group::seen_at(std::string_view consumer) const {
  const std::optional<Item> item = cells().find(prefix(Part::consumer).append(consumer));
  if (!item) return std::nullopt;
  return static_cast<Milliseconds>(stream_cells::read_number(item->value));
}

void Group::set_seen_at(std::string_view consumer, Milliseconds time) {
  stream_.key().put({Kind::stream, prefix(Part::consumer).append(consumer)},
                    stream_cells::number_bytes(static_cast<std::uint64_t>(time)));
}

std::size_t Group::remove_consumer(std::string_view consumer) {
  std::vector<StreamId> ids;
  visit_pending({}, [&](StreamId id, const Pending& pending) {
    if (pending.consumer == consumer) ids.push_back(id);
    return true;
  });
  for (const StreamId id : ids) acknowledge(id);
  if (seen_at(consumer))
    stream_.key().remove({Kind::stream, prefix(Part::consumer).append(consumer)});
  return ids.size();
}

}  // namespace joinery::keyspace
