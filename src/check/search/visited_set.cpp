#include "check/search/visited_set.hpp"

#include <limits>

namespace joinery::checker {
namespace {

constexpr Id kVacant = std::numeric_limits<Id>::max();

}  // namespace

VisitedSet::VisitedSet(std::size_t replicas) : width_(replicas) {
  for (Shard& shard : shards_) resize(shard, 16);
}

bool VisitedSet::insert(std::span<const Id> system, std::uint64_t hash) {
  Shard& shard = shards_[shard_of(hash)];
  if (!place(shard, system, hash)) return false;
  if (++shard.size > shard.mask / 4 * 3) resize(shard, (shard.mask + 1) * 2);
  return true;
}

std::size_t VisitedSet::bytes() const {
  std::size_t bytes = 0;
  for (const Shard& shard : shards_) bytes += bytes_of(shard.slots);
  return bytes;
}

void VisitedSet::resize(Shard& shard, std::size_t slots) const {
  const std::vector<Id> old = std::exchange(shard.slots, std::vector<Id>(slots * width_, kVacant));
  shard.mask = slots - 1;
  for (std::size_t at = 0; at < old.size(); at += width_) {
    const std::span<const Id> system(&old[at], width_);
    if (system.front() != kVacant) place(shard, system, hash(system));
  }
}

bool VisitedSet::place(Shard& shard, std::span<const Id> system, std::uint64_t hash) const {
  for (std::size_t at = hash;; ++at) {
    Id* slot = &shard.slots[(at & shard.mask) * width_];
    if (*slot == kVacant) {
      std::ranges::copy(system, slot);
      return true;
    }
    if (std::ranges::mismatch(system, std::span(slot, width_)).in1 == system.end()) return false;
  }
}

}  // namespace joinery::checker
