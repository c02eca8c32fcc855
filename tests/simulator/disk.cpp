#include "simulator/disk.hpp"

#include <stdexcept>

namespace joinery::simulator {

void Disk::lose_unsynced() {
  discard_unsynced();
  tombstones.clear();
  expired.clear();
  is_about_to_fail_ = false;
  failure_.reset();
}

Disk::Checkpoint Disk::load(keyspace::Keyspace& keyspace, replication::Ledger& ledger,
                            const std::function<void()>& make_room) {
  keyspace.between_slices(make_room);
  const auto& [replay_from, replay_to, header] = closing_;
  if (!header.empty()) ledger.restore(header);
  for (const std::string& chunk : chunks_) keyspace.merge(chunk);
  appended_bytes_ = 0;
  for (const auto& [position, entry] : entries_) {
    ledger.replay(position, *entry, position < replay_from);
    if (position >= replay_from) appended_bytes_ += entry->size();
  }
  keyspace.between_slices({});
  return last_checkpoint();
}

Position Disk::append(Bytes entry) {
  if (replication::level_of(*entry) > level_)
    throw std::logic_error("an entry is appended above the folder's level");
  appended_bytes_ += entry->size();
  entries_[end_] = appended_.emplace_back(std::move(entry));
  return end_++;
}

Disk::Bytes Disk::read(Position position) const {
  if (!entries_.contains(position))
    throw std::logic_error("an entry is read that has been dropped");
  return entries_.at(position);
}

// Of the durable entries, every third that is asked for is "not yet" there, the first time.
Disk::Bytes Disk::try_read(Position position) {
  const bool is_late =
      has_late_reads && position < durable_ && late_.erase(position) == 0 && ++reads_ % 3 == 0;
  if (is_late) late_.insert(position);
  return is_late ? nullptr : read(position);
}

void Disk::poll() {
  if (std::exchange(is_about_to_fail_, false)) failure_ = "it was told to fail";
}

void Disk::discard_unsynced() {
  entries_.erase(entries_.lower_bound(durable_), entries_.end());
  end_ = durable_;
  appended_.clear();
  outcome_ = {};
}

bool Disk::reopen() {
  failure_.reset();
  outcome_ = {};
  return true;
}

bool Disk::has_room_for_chunk() {
  if (allowed_chunks_ == 0) return false;
  --allowed_chunks_;
  return true;
}

void Disk::commit_checkpoint(replication::Replica::Closing closing) {
  closing_ = std::move(closing);
  chunks_ = std::exchange(draft_, {});
  outcome_.committed = last_checkpoint();
}

void Disk::drop_entries_before(Position position) {
  entries_.erase(entries_.begin(), entries_.lower_bound(position));
}

Disk::Checkpoint Disk::last_checkpoint() const {
  Checkpoint checkpoint{.replay_from = closing_.replay_from};
  for (const std::string& chunk : chunks_) checkpoint.bytes += chunk.size();
  return checkpoint;
}

}  // namespace joinery::simulator
