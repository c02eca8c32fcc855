#include "keyspace/record_run.hpp"

namespace joinery::keyspace {

RecordRun::Records RecordRun::existing() const {
  Records records;
  for_each([&](Record record) {
    if (record.exists()) records.push_back(record);
  });
  return records;
}

Record RecordRun::store(Record old, const PackedRecord& packed) {
  std::array<char, kMaxRecordSize> bytes;  // NOLINT(*-member-init)
  packed.write(bytes.data());              // It may borrow from what is about to move.
  char* const place = old ? splice(old.bytes() - 1, size_of(old) + 1, packed.size() + 1)
                          : splice(bytes_ + used_, 0, packed.size() + 1);
  if (!old) ++size_;
  *place = static_cast<char>(packed.size());
  std::copy_n(bytes.begin(), packed.size(), place + 1);
  return Record(place + 1);
}

void RecordRun::erase(Record record) {
  if (--size_ == 0) {
    clear();
  } else {
    splice(record.bytes() - 1, size_of(record) + 1, 0);
  }
}

void RecordRun::clear() {
  if (used_ != 0) slabs::release(bytes_, used_);
  bytes_ = nullptr;
  times_ = {};
  used_ = size_ = 0;
}

void RecordRun::move_before(Record record, Record next) {
  char* const begin = record.bytes() - 1;
  char* const end = record.bytes() + size_of(record);
  char* const place = next ? next.bytes() - 1 : bytes_ + used_;
  place <= begin ? std::rotate(place, begin, end) : std::rotate(begin, end, place);
}

// Returns where the added bytes go. Some bytes must be left.
char* RecordRun::splice(const char* place, std::size_t removed, std::size_t added) {
  const auto kept = static_cast<std::size_t>(place - bytes_);
  const std::size_t used = used_ - removed + added;
  const bool stays = slabs::capacity_for(used) == footprint();
  char* const bytes = stays ? bytes_ : slabs::allocate(used);
  if (used_ != 0) std::memmove(bytes + kept + added, place + removed, used - kept - added);
  if (!stays && used_ != 0) {
    std::memcpy(bytes, bytes_, kept);
    slabs::release(bytes_, used_);
  }
  bytes_ = bytes;
  used_ = static_cast<std::uint16_t>(used);
  return bytes + kept;
}

}  // namespace joinery::keyspace
