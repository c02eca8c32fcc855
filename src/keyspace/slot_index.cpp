#include "keyspace/slot_index.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kUntidyHashes = 256;
constexpr std::ptrdiff_t kLoadsAhead = 8;

}  // namespace

void SlotIndex::add(std::string_view key, Hash hash) {
  const std::size_t slot = hash_slot_of(key);
  Listed& listed = slots_[slot];
  listed.hashes.push_back(hash);
  if (listed.hashes.size() >= (2 * listed.sorted) + kUntidyHashes) overgrown_.insert(slot);
}

void SlotIndex::sort(Listed& listed) {
  if (listed.sorted == listed.hashes.size()) return;
  std::ranges::sort(listed.hashes);
  listed.hashes.erase(std::ranges::unique(listed.hashes).begin(), listed.hashes.end());
  listed.sorted = listed.hashes.size();
}

bool SlotIndex::work(const Table& keys, std::size_t count) {
  if (!is_complete_) {
    listed_to_ = keys.scan(listed_to_, count, [&](Record record) {
      slots_[hash_slot_of(record.name())].hashes.push_back(keys.hash(record.name()));
    });
    is_complete_ = listed_to_ == 0;
    return true;
  }
  if (overgrown_.empty()) return false;
  Listed& listed = slots_[overgrown_.extract(overgrown_.begin()).value()];
  std::erase_if(listed.hashes, [&](Hash hash) {
    return !keys.find(hash, [&](Record record) { return keys.hash(record.name()) == hash; });
  });
  listed.sorted = 0;
  sort(listed);
  return true;
}

std::optional<SlotIndex::Position> SlotIndex::visit(const Table& keys, const HashSlots& slots,
                                                    Position from, Visitor visit) {
  for (bool goes_on = true; from.slot < kHashSlots; from = {from.slot + 1, 0}) {
    if (!slots[from.slot]) continue;
    sort(slots_[from.slot]);
    const std::vector<Hash>& hashes = slots_[from.slot].hashes;
    for (auto next = std::ranges::lower_bound(hashes, from.hash); next != hashes.end(); ++next) {
      if (!goes_on) return Position{from.slot, *next};
      if (hashes.end() - next > 2 * kLoadsAhead) keys.prefetch_place(next[2 * kLoadsAhead]);
      if (hashes.end() - next > kLoadsAhead) keys.prefetch_record(next[kLoadsAhead]);
      std::ignore = keys.find(*next, [&](Record record) {
        if (keys.hash(record.name()) == *next && hash_slot_of(record.name()) == from.slot)
          goes_on &= visit(record.name());
        return false;
      });
    }
  }
  return std::nullopt;
}

}  // namespace joinery::keyspace
