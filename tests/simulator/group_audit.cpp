#include "simulator/group_audit.hpp"

#include "keyspace/types/group.hpp"
#include "simulator/violation.hpp"

namespace joinery::simulator {
namespace {

using keyspace::Group;
using keyspace::stream_cells::Part;

Stamp stamp_in_stream(const keyspace::Key& key, const std::string& name) {
  return key.cell({keyspace::Kind::stream, name}).base.stamp();
}

}  // namespace

std::string GroupAudit::act(Machine& machine, const View& view) {
  if (machine.keyspace().is_held(kDb, "k")) return "";
  keyspace::Key key = machine.keyspace().key(kDb, "k");
  keyspace::Stream stream(key);
  Group group(stream, "g");
  const std::uint64_t choice = random_() % 30;
  if (choice == 0) {
    key.erase();
    return "delete the group's stream";
  }
  if (choice == 2 && group.exists()) {
    group.destroy();
    return "destroy the group";
  }
  if (choice == 1 || !group.exists()) {
    group.exists() ? group.start_at({}) : group.create({});
    return "start the group";
  }
  if (choice < 18) {
    stream.add(stream.next_id(random_() % 50, /*may_be_later=*/true).value(),
               std::array<std::string_view, 2>{"f", "v"});
    return "add for the group";
  }
  const std::vector<Group::NewEntry> entries = group.new_entries(1 + (random_() % 3));
  if (!entries.empty()) group.deliver(entries);
  const ReplicaId& writer = machine.ledger().writer();
  for (const Group::NewEntry& entry : entries)
    deliveries_.push_back({group.start().value().stamp,
                           entry.stamp,
                           entry.id,
                           {.author = writer, .batch = view.seen.at(writer)}});
  return fmt::format("deliver {} entries", entries.size());
}

void GroupAudit::check(Machine& machine, const View& view) const {
  if (machine.keyspace().is_held(kDb, "k")) return;
  keyspace::Key key = machine.keyspace().key(kDb, "k");
  keyspace::Stream stream(key);
  const Group group(stream, "g");
  if (!group.exists()) return;
  const Stamp start = group.start().value().stamp;
  const std::vector<Group::NewEntry> offered = group.new_entries(SIZE_MAX);

  stream.visit_from({}, keyspace::Direction::forward, [&](const keyspace::Stream::Entry& entry) {
    const Stamp stamp =
        stamp_in_stream(key, keyspace::stream_cells::with_id(prefix_of(Part::entry), entry.id));
    const bool is_offered = std::ranges::count(offered, entry.id, &Group::NewEntry::id) > 0;
    const bool is_delivered = std::ranges::any_of(deliveries_, [&](const Delivery& delivery) {
      return delivery.start == start && delivery.entry == stamp &&
             (!is_offered || model_.includes(view.seen, delivery.write));
    });
    // A writer's ids go back only once it has seen the stream deleted, and this entry with it.
    const bool is_doomed = std::ranges::any_of(deliveries_, [&](const Delivery& delivery) {
      return delivery.start == start && delivery.entry.writer == stamp.writer &&
             delivery.entry > stamp && delivery.id < entry.id;
    });
    if (is_offered != is_delivered || (!is_offered && is_doomed)) return true;
    throw Violation("{} {} the entry {}-{}", machine.name(),
                    is_offered ? "would deliver again" : "would never deliver",
                    entry.id.milliseconds, entry.id.sequence);
  });
}

}  // namespace joinery::simulator
