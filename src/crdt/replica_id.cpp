#include <joinery/replica_id.hpp>

#include <atomic>
#include <string>

namespace joinery {
namespace {

struct LongName {
  std::atomic<std::size_t> owners;
  std::size_t hash;
  std::string bytes;
};

LongName* long_name(std::uint64_t word) { return std::bit_cast<LongName*>(word); }

}  // namespace

std::uint64_t ReplicaId::pack(std::string_view name) {
  if (name.size() >= sizeof(word_)) {
    const std::size_t hash = std::hash<std::string_view>{}(name);
    return std::bit_cast<std::uint64_t>(
        new LongName{.owners = 1, .hash = hash, .bytes = std::string(name)});
  }
  std::uint64_t word = (name.size() * 2) | kShort;
  name.copy(reinterpret_cast<char*>(&word) + 1, name.size());
  return word;
}

std::string_view ReplicaId::name() const noexcept {
  if (!is_short()) return long_name(word_)->bytes;
  return {reinterpret_cast<const char*>(&word_) + 1, (word_ & 0xffU) / 2};
}

void ReplicaId::retain() const noexcept {
  long_name(word_)->owners.fetch_add(1, std::memory_order_relaxed);
}

void ReplicaId::release(std::uint64_t word) noexcept {
  if (long_name(word)->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete long_name(word);
}

std::size_t ReplicaId::long_hash() const noexcept { return long_name(word_)->hash; }

}  // namespace joinery
