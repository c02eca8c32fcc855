// A collection of an ordered kind.

#include "keyspace/collection.hpp"
#include "keyspace/types/list_cells.hpp"
#include "keyspace/types/stream_cells.hpp"

namespace joinery::keyspace {

Cell Collection::cell_of(const Item& item, const Writers& writers) const {
  Stamp stamp = kind_ == Kind::list ? list_cells::stamp_of(item.name)
                                    : Stamp{item.time, writers[item.writer]};
  return {.base = detail::Assembler::lww(std::move(stamp),
                                         std::optional(sequence().whole_value(item)))};
}

Change Collection::merge_ordered(std::string_view name, const Cell& cell, Context& context) {
  Sequence& items = *large_->sequence;
  const std::optional<Item> item = items.find(name);
  const Record tombstone = item || large_->table.size() == 0 ? Record() : find(name);
  std::size_t old_size = 0;
  State state = tombstone ? tombstone.state(context.writers, &old_size) : State();
  Cell& ours = detail::Assembler::inside(state).cell;
  if (item) ours = cell_of(*item, context.writers);
  if (std::string unused; !merge_cell(ours, cell, context.clock, unused)) return Change::none;

  large_->stamps.add(ours);
  if (const auto& value = ours.base.value()) {
    if (tombstone) forget(name);
    const Stamp& stamp = ours.base.stamp();
    const std::string_view heading =
        kind_ == Kind::stream ? stream_cells::heading_of(name, *value) : "";
    items.put(kind_ == Kind::list ? Item{name, *value}
                                  : Item{name, value->substr(heading.size()), stamp.time,
                                         context.writers.number_of(stamp.writer), heading});
  } else {
    if (item) items.erase(name);
    large_->table.store(large_->table.hash(name), {.record = tombstone}, old_size,
                        PackedRecord(name, nullptr, state, context.writers), /*is_live=*/false);
  }
  size_ = static_cast<std::uint32_t>(items.size());
  return item || ours.exists() ? Change::seen : Change::unseen;
}

void Collection::erase(std::string_view name) {
  if (large_) {
    large_->sequence->erase(name);
    size_ = static_cast<std::uint32_t>(sequence().size());
  } else if (const Record record = find_small(name); record && record.exists()) {
    small_.erase(record);
    --size_;
  }
}

void Collection::visit_from(std::size_t rank, Direction direction, Sequence::Visitor visit) const {
  if (large_) {
    sequence().visit_from(rank, direction, visit);
    return;
  }
  const RecordRun::Records records = small_.existing();
  while (rank < size_ && visit({small_position(records[rank]), records[rank].value()}))
    direction == Direction::forward ? ++rank : --rank;
}

void Collection::visit_values(std::size_t rank, std::size_t count,
                              absl::FunctionRef<void(std::string_view)> visit) const {
  if (large_) {
    sequence().visit_values(rank, count, visit);
    return;
  }
  const RecordRun::Records records = small_.existing();
  for (; count > 0; --count) visit(records[rank++].value());
}

// Returns whether items are left.
bool Collection::scan_ordered(CellCursor& cursor, std::size_t count, const Writers& writers,
                              CellVisitor visit) const {
  if (cursor.is_past_ordered) return false;
  if (!cursor.ordered && size_ > 0) cursor.ordered = {.last = sequence().last_name()};
  cursor.is_past_ordered = true;
  if (!cursor.ordered) return false;

  auto& [from, last] = *cursor.ordered;
  sequence().visit_from(from, Direction::forward, [&](const Item& item) {
    if (item.name > last) return false;
    if (count-- == 0) {
      from = item.name;
      return cursor.is_past_ordered = false;
    }
    visit(item.name, cell_of(item, writers));
    return true;
  });
  return !cursor.is_past_ordered;
}

}  // namespace joinery::keyspace
