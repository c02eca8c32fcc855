#pragma once

#include "replication/replica.hpp"

#include <map>
#include <stdexcept>

namespace joinery::simulator {

using replication::Position;

/// A data folder in memory. A copy is a backup.
class Disk final : public replication::Journal {
 public:
  Position append(std::string entry) override {
    entries_[end_] = std::make_shared<const std::string>(std::move(entry));
    return end_++;
  }
  [[nodiscard]] std::shared_ptr<const std::string> read(Position position) const override {
    if (!entries_.contains(position))
      throw std::logic_error("an entry is read that has been dropped");
    return entries_.at(position);
  }
  /// Of the durable entries, every third that is asked for is "not yet" there, the first time.
  Bytes try_read(Position position) override {
    const bool is_late = position < durable_ && late_.erase(position) == 0 && ++reads_ % 3 == 0;
    if (is_late) late_.insert(position);
    return is_late ? nullptr : read(position);
  }
  [[nodiscard]] Position end() const override { return end_; }

  [[nodiscard]] Position durable() const { return durable_; }
  void sync(Position extent) { durable_ = std::max(durable_, extent); }

  void lose_unsynced() {
    entries_.erase(entries_.lower_bound(durable_), entries_.end());
    end_ = durable_;
    draft_.clear();
  }

  void add_chunk(std::string chunk) { draft_.push_back(std::move(chunk)); }

  void commit(replication::Replica::Closing closing) {
    closing_ = std::move(closing);
    chunks_ = std::exchange(draft_, {});
  }

  void trim(Position needed) {
    entries_.erase(entries_.begin(), entries_.lower_bound(std::min(needed, closing_.replay_from)));
  }

  void load(keyspace::Keyspace& keyspace, replication::Ledger& ledger) const {
    if (!closing_.note.empty()) ledger.restore(closing_.note);
    for (const std::string& chunk : chunks_) keyspace.merge(chunk);
    for (const auto& [position, entry] : entries_)
      ledger.replay(position, *entry, position < closing_.replay_from);
  }

 private:
  std::map<Position, std::shared_ptr<const std::string>> entries_;
  Position end_ = 0;
  Position durable_ = 0;
  std::set<Position> late_;
  std::uint64_t reads_ = 0;
  std::vector<std::string> draft_;
  std::vector<std::string> chunks_;
  replication::Replica::Closing closing_{};
};

}  // namespace joinery::simulator
