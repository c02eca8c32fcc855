// What small and large collections share, and large ones that are not ordered. collection_small.cpp
// and collection_ordered.cpp have the rest.

#include "keyspace/collection.hpp"

#include "keyspace/invariant.hpp"
#include "keyspace/types/list_cells.hpp"
#include "keyspace/types/sketch.hpp"

#include <algorithm>

namespace joinery::keyspace {

std::size_t Collection::footprint() const {
  if (!large_) return sizeof(Collection) + small_.footprint();
  return sizeof(Collection) + capacity_for(sizeof(Large)) + large_->table.footprint() +
         (large_->ranking ? large_->ranking->footprint() : 0) +
         (large_->sequence ? large_->sequence->footprint() : 0);
}

std::size_t Collection::dormant_footprint() const {
  if (size_ == records()) return 0;
  return large_ ? large_->table.dormant_footprint()
                : small_.footprint() * (records() - size_) / records();
}

StampBounds Collection::stamps(const Writers& writers) const {
  if (large_) return large_->stamps;
  StampBounds bounds;
  visit_small(writers, [&](std::string_view, const Cell& cell) { bounds.add(cell); });
  return bounds;
}

StampBounds Collection::all_stamps(const Writers& writers) const {
  StampBounds bounds = stamps(writers);
  if (next) bounds.add(next->all_stamps(writers));
  return bounds;
}

Cell Collection::cell(std::string_view name, const Writers& writers) const {
  if (large_ && large_->sequence) {
    if (const std::optional<Item> item = sequence().find(name)) return cell_of(*item, writers);
    if (large_->table.size() == 0) return {};
  }
  const Record record = find(name);
  return record ? cell_in(record, name, writers) : Cell();
}

Cell Collection::cell_in(Record record, std::string_view name, const Writers& writers) const {
  Cell cell = record.state(writers, nullptr, times()).state().cell;
  if (kind_ == Kind::list && !large_)
    detail::Assembler::stamp(cell.base) = list_cells::stamp_of(name);
  return cell;
}

Record Collection::find(std::string_view name) const {
  return large_ ? large_->table.find(large_->table.hash(name), name).record : find_small(name);
}

bool Collection::has_tombstone(std::string_view name, const Cell& tombstone,
                               const Writers& writers) const {
  const Record record = find(name);
  return record && cell_in(record, name, writers) == tombstone;
}

Cursor Collection::scan(Cursor from, std::size_t count,
                        absl::FunctionRef<void(Record)> visit) const {
  if (large_)
    return large_->table.live().scan(from, size_ > RecordRun::kMaxRecords ? count : SIZE_MAX,
                                     visit);
  for (const Record record : small_.existing()) visit(record);
  return 0;
}

bool Collection::scan_cells(CellCursor& cursor, std::size_t count, const Writers& writers,
                            CellVisitor visit) const {
  if (!large_) {
    visit_small(writers, visit);
    return false;
  }
  if (large_->sequence && scan_ordered(cursor, count, writers, visit)) return true;
  cursor.cursor = large_->table.scan_all(cursor.cursor, count, [&](Record record) {
    visit(record.name(), record.state(writers).state().cell);
  });
  return cursor.cursor != 0;
}

Record Collection::any(Random& random) const {
  if (large_) return large_->table.live().any(random, [](Record) { return true; });
  return small_.existing()[random() % size_];
}

std::size_t Collection::count_before(Ranking::Test is_before, const Writers& writers) const {
  if (large_) return large_->ranking->count_before(is_before);
  const RecordRun::Records records = small_.existing();
  const auto end = std::ranges::partition_point(records, [&](Record record) {
    return is_before(record.name(), element(record, writers).score());
  });
  return static_cast<std::size_t>(end - records.begin());
}

void Collection::visit_ranks(std::size_t begin, std::size_t end, bool reversed,
                             const Writers& writers, Ranking::Visitor visit) const {
  if (large_) {
    large_->ranking->visit(begin, end, reversed, visit);
    return;
  }
  const RecordRun::Records records = small_.existing();
  for (std::size_t step = 0; begin + step < end; ++step) {
    const Record record = records[reversed ? end - 1 - step : begin + step];
    visit(record.name(), element(record, writers).score());
  }
}

// Some kinds write a cell again without a new stamp. The result may borrow from `joined`.
bool Collection::merge_cell(Cell& ours, const Cell& theirs, LamportClock& clock,
                            std::string& joined) const {
  std::optional<std::string_view>& value = detail::Assembler::value(ours.base);
  const std::optional<std::string_view>& other = theirs.base.value();
  if (ours.base.stamp() != theirs.base.stamp() || !value || !other)
    return ours.merge(theirs, clock);
  if (kind_ == Kind::sketch) {
    joined = sketch::united(*value, *other);
    return std::exchange(value, joined) != joined;
  }
  if (!traits_of(kind_).is_ordered) return ours.merge(theirs, clock);
  if (other <= value) return false;
  value = other;
  return true;
}

// For a cell that a merge has changed into this one.
Change Collection::change_from(bool existed, double old_score, const Cell& cell) const {
  const bool has_text = cell.exists() && kind_ != Kind::set && kind_ != Kind::zset;
  const bool is_alike = existed == cell.exists() &&
                        std::bit_cast<Hash>(old_score) == std::bit_cast<Hash>(score_of(cell));
  return is_alike && !has_text ? Change::unseen : Change::seen;
}

Change Collection::merge(std::string_view name, const Cell& cell, Context& context) {
  if (!large_) {
    if (const std::optional<Change> change = merge_small(name, cell, context)) return *change;
    enlarge(context);
  }
  return large_->sequence ? merge_ordered(name, cell, context) : merge_large(name, cell, context);
}

Change Collection::merge_large(std::string_view name, const Cell& cell, Context& context) {
  const Hash hash = large_->table.hash(name);
  const SplitTable::Found old = large_->table.find(hash, name);
  std::size_t old_size = 0;
  State state = old.record ? old.record.state(context.writers, &old_size) : State();
  Cell& ours = detail::Assembler::inside(state).cell;
  const double old_score = score_of(ours);
  std::string joined;
  if (!merge_cell(ours, cell, context.clock, joined)) return Change::none;

  const Change change = change_from(old.is_live, old_score, ours);
  const bool exists = ours.exists();
  const double score = score_of(ours);
  size_ = size_ - (old.is_live ? 1 : 0) + (exists ? 1 : 0);
  large_->stamps.add(ours);
  const PackedRecord packed(name, nullptr, state, context.writers);
  const bool is_reranked =
      large_->ranking && (change == Change::seen ||
                          slabs::capacity_for(old_size) != slabs::capacity_for(packed.size()));
  if (is_reranked && old.is_live) large_->ranking->erase(old_score, old.record);
  const Record record = large_->table.store(hash, old, old_size, packed, exists);
  if (is_reranked && exists) large_->ranking->insert(score, record);
  return change;
}

void Collection::forget(std::string_view name) {
  const Record record = find(name);
  if (!record) return;
  invariant(!record.exists(), "only a tombstone is forgotten");
  if (large_) {
    large_->table.erase(large_->table.hash(name), {.record = record}, record.size());
  } else {
    small_.erase(record);
  }
}

bool Collection::shed() {
  if (!large_) return false;
  return (large_->ranking && large_->ranking->shed()) ||
         (large_->sequence && large_->sequence->shed()) || large_->table.shed();
}

Collection& add_kind(std::unique_ptr<Collection>& first, Kind kind) {
  if (first && first->kind() < kind) return add_kind(first->next, kind);
  if (!first || first->kind() != kind) {
    auto added = std::make_unique<Collection>(kind);
    added->next = std::move(first);
    first = std::move(added);
  }
  return *first;
}

void forget_element(std::unique_ptr<Collection>& first, Kind kind, std::string_view name) {
  std::unique_ptr<Collection>* link = &first;
  while (*link && (*link)->kind() != kind) link = &(*link)->next;
  if (!*link) return;
  (*link)->forget(name);
  if ((*link)->records() == 0) *link = std::move((*link)->next);
}

}  // namespace joinery::keyspace
