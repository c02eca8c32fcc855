#include "keyspace/collection.hpp"

#include "keyspace/invariant.hpp"
#include "keyspace/types/sketch.hpp"

#include <algorithm>

namespace joinery::keyspace {
namespace {

constexpr std::size_t kMaxSmallRecords = 128;
constexpr std::size_t kMaxSmallRecord = 255;

std::size_t small_size(Record record) { return static_cast<std::uint8_t>(record.bytes()[-1]); }

Record first_small(const std::vector<char>& small, auto is_wanted) {
  for (std::size_t at = 1; at < small.size();) {
    const Record record(const_cast<char*>(&small[at]));
    if (is_wanted(record)) return record;
    at += small_size(record) + 1;
  }
  return {};
}

}  // namespace

std::size_t Collection::footprint() const {
  if (!large_) return sizeof(Collection) + small_.capacity();
  const std::size_t ranking =
      large_->ranking ? Ranking::kBytes + (size_ * Ranking::kBytesPerElement) : 0;
  return sizeof(Collection) + capacity_for(sizeof(Large)) + large_->table.footprint() + ranking +
         (large_->sequence ? large_->sequence->footprint() : 0);
}

std::size_t Collection::dormant_footprint() const {
  if (size_ == records()) return 0;
  return large_ ? large_->table.dormant_footprint()
                : small_.size() * (records() - size_) / records();
}

Stamp Collection::latest_stamp(const Writers& writers) const {
  if (large_) return large_->latest;
  Stamp latest;
  first_small(small_, [&](Record record) {
    latest = std::max(latest, record.state(writers).state().cell.latest_stamp());
    return false;
  });
  return latest;
}

Cell Collection::cell(std::string_view name, const Writers& writers) const {
  if (large_ && large_->sequence) {
    if (const std::optional<Item> item = sequence().find(name)) return cell_of(*item, writers);
    if (large_->table.size() == 0) return {};
  }
  const Record record = find(name);
  return record ? record.state(writers).state().cell : Cell();
}

Record Collection::find(std::string_view name) const {
  if (large_) return large_->table.find(large_->table.hash(name), name).record;
  return first_small(small_, [&](Record record) { return record.name() == name; });
}

Cursor Collection::scan(Cursor from, std::size_t count,
                        absl::FunctionRef<void(Record)> visit) const {
  if (large_)
    return large_->table.live().scan(from, size_ > kMaxSmallRecords ? count : SIZE_MAX, visit);
  first_small(small_, [&](Record record) {
    if (record.exists()) visit(record);
    return false;
  });
  return 0;
}

bool Collection::scan_cells(CellCursor& cursor, std::size_t count, const Writers& writers,
                            CellVisitor visit) const {
  const auto visit_record = [&](Record record) {
    visit(record.name(), record.state(writers).state().cell);
    return false;
  };
  if (!large_) {
    first_small(small_, visit_record);
    return false;
  }
  if (large_->sequence && scan_ordered(cursor, count, writers, visit)) return true;
  cursor.cursor = large_->table.scan_all(cursor.cursor, count, visit_record);
  return cursor.cursor != 0;
}

Record Collection::any(Random& random) const {
  if (large_) return large_->table.live().any(random, [](Record) { return true; });
  std::size_t skip = random() % size_;
  return first_small(small_, [&](Record record) { return record.exists() && skip-- == 0; });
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

void Collection::note_stamps(const Cell& cell) {
  earliest_time_ = std::min(earliest_time_, cell.earliest_time());
  latest_time_ = std::max(latest_time_, cell.latest_time());
  if (large_ && cell.latest_stamp() > large_->latest) large_->latest = cell.latest_stamp();
}

Change Collection::merge(std::string_view name, const Cell& cell, Context& context) {
  if (traits_of(kind_).is_ordered) return merge_ordered(name, cell, context);
  const Record old = find(name);
  std::size_t old_size = 0;
  State state = old ? old.state(context.writers, &old_size) : State();
  Cell& ours = detail::Assembler::inside(state).cell;
  const bool is_ranked = kind_ == Kind::zset;
  const bool existed = ours.exists();
  const double old_score = is_ranked ? ours.score() : 0;
  std::string joined;
  if (!merge_cell(ours, cell, context.clock, joined)) return Change::none;

  const bool exists = ours.exists();
  const double score = is_ranked ? ours.score() : 0;
  size_ = size_ - (existed ? 1 : 0) + (exists ? 1 : 0);
  const PackedRecord packed(name, nullptr, state, context.writers);
  const bool is_alike =
      existed == exists && std::bit_cast<Hash>(old_score) == std::bit_cast<Hash>(score);
  const bool keeps_rank = is_alike && capacity_for(old_size) == capacity_for(packed.size());

  if (is_ranked && existed && !keeps_rank) large_->ranking->erase(old_score, old);
  const Record record = store(name, old, old_size, packed, exists, context);
  note_stamps(ours);
  if (is_ranked && exists && !keeps_rank) large_->ranking->insert(score, record);
  const bool has_text = exists && (kind_ == Kind::hash || kind_ == Kind::sketch);
  return is_alike && !has_text ? Change::unseen : Change::seen;
}

Record Collection::store(std::string_view name, Record old, std::size_t old_size,
                         const PackedRecord& packed, bool exists, Context& context) {
  const auto store_in_table = [&](Record record) {
    return large_->table.store(large_->table.hash(name), {record, record && record.exists()},
                               old_size, packed, exists);
  };
  if (large_) return store_in_table(old);
  if (kind_ != Kind::zset && packed.size() <= kMaxSmallRecord &&
      (old || small_records_ < kMaxSmallRecords)) {
    std::array<char, kMaxSmallRecord> bytes;  // NOLINT(*-member-init)
    packed.write(bytes.data());               // It may borrow from what is about to move.
    char* place = splice(old, packed.size());
    std::copy_n(bytes.begin(), packed.size(), place);
    return Record(place);
  }
  const std::vector<char> borrowed_from = enlarge(context);
  return store_in_table(find(name));
}

// Makes room of this size in place of `old`, or at the end. Size 0 removes it.
char* Collection::splice(Record old, std::size_t size) {
  const auto at = old ? old.bytes() - 1 - small_.data() : std::ssize(small_);
  const std::size_t before = old ? small_size(old) + 1 : 0;
  const std::size_t after = size == 0 ? 0 : size + 1;
  if (after > before) {
    small_.reserve(capacity_for(small_.size() + after - before));
    small_.insert(small_.begin() + at, after - before, 0);
  } else {
    small_.erase(small_.begin() + at,
                 small_.begin() + at + static_cast<std::ptrdiff_t>(before - after));
  }
  if (!old) ++small_records_;
  if (size == 0) {
    --small_records_;
    return nullptr;
  }
  *(small_.data() + at) = static_cast<char>(size);
  return small_.data() + at + 1;
}

// Returns the block that the records were in.
std::vector<char> Collection::enlarge(Context& context) {
  large_ = std::make_unique<Large>(
      Large{.table = SplitTable(context.hash_seed), .latest = latest_stamp(context.writers)});
  if (kind_ == Kind::zset) large_->ranking = std::make_unique<Ranking>();
  if (traits_of(kind_).is_ordered) large_->sequence = std::make_unique<Sequence>();
  first_small(small_, [&](Record record) {
    const PackedRecord copy(record.name(), nullptr, record.state(context.writers), context.writers);
    large_->table.store(large_->table.hash(record.name()), {}, 0, copy, record.exists());
    return false;
  });
  return std::exchange(small_, {});
}

void Collection::forget(std::string_view name, const Writers& writers) {
  const Record record = find(name);
  if (!record) return;
  invariant(!record.exists(), "only a tombstone is forgotten");
  std::size_t size = 0;
  std::ignore = record.state(writers, &size);
  if (large_) {
    large_->table.erase(large_->table.hash(name), {.record = record}, size);
  } else {
    splice(record, 0);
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

void forget_element(std::unique_ptr<Collection>& first, Kind kind, std::string_view name,
                    const Writers& writers) {
  std::unique_ptr<Collection>* link = &first;
  while (*link && (*link)->kind() != kind) link = &(*link)->next;
  if (!*link) return;
  (*link)->forget(name, writers);
  if ((*link)->records() == 0) *link = std::move((*link)->next);
}

}  // namespace joinery::keyspace
