#include "keyspace/split_table.hpp"

namespace joinery::keyspace {

Record SplitTable::store(Hash hash, Found old, std::size_t old_size, const PackedRecord& packed,
                         bool is_live) {
  if (old.record && old.is_live != is_live) change_side(hash, old, old_size);
  return side(is_live).store(hash, old.record, old_size, packed);
}

SplitTable::Found SplitTable::change_side(Hash hash, Found found, std::size_t size) {
  side(found.is_live).move_to(side(!found.is_live), hash, found.record, size);
  drop_empty_side();
  return {found.record, !found.is_live};
}

void SplitTable::erase(Hash hash, Found found, std::size_t size) {
  side(found.is_live).erase(hash, found.record, size);
  drop_empty_side();
}

void SplitTable::prefetch_place(Hash hash) const {
  live_.prefetch_place(hash);
  if (dormant_) dormant_->prefetch_place(hash);
}

void SplitTable::prefetch_record(Hash hash) const {
  live_.prefetch_record(hash);
  if (dormant_) dormant_->prefetch_record(hash);
}

// Each step covers the same hashes in both, so no record can slip from one ahead to one behind.
Cursor SplitTable::scan_all(Cursor from, std::size_t count,
                            absl::FunctionRef<void(Record)> visit) const {
  if (!dormant_) return live_.scan(from, count, visit);
  const Cursor until = count == SIZE_MAX ? 0 : end_of_step(from, count);
  live_.scan(from, SIZE_MAX, visit, until);
  dormant_->scan(from, SIZE_MAX, visit, until);
  return until;
}

// The smaller table may be nearly all empty segments, so it is searched only as far as need be.
Cursor SplitTable::end_of_step(Cursor from, std::size_t count) const {
  const auto skip = [](Record) {};
  const bool is_live_larger = live_.size() > dormant_->size();
  const Cursor until = (is_live_larger ? live_ : *dormant_).scan(from, count, skip);
  return nearer(until, (is_live_larger ? *dormant_ : live_).scan(from, count, skip, until));
}

Table& SplitTable::side(bool is_live) {
  if (is_live) return live_;
  if (!dormant_) dormant_ = std::make_unique<Table>(live_.seed());
  return *dormant_;
}

void SplitTable::drop_empty_side() {
  if (dormant_ && dormant_->size() == 0) dormant_.reset();
}

}  // namespace joinery::keyspace
