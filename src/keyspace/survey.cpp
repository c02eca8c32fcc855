#include "keyspace/survey.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <boost/unordered/unordered_flat_set.hpp>

namespace joinery::keyspace {
namespace {

constexpr std::size_t kBytesPerShard = 262'144;

// Reading a delta takes much less time than merging it.
constexpr std::size_t kSlicesAtOnce = 4;

}  // namespace

struct Survey::Shard {
  boost::unordered_flat_set<std::uint64_t> hashes;
};

Survey::Survey(std::shared_ptr<const std::string> owner, std::string_view deltas, std::size_t slice,
               std::uint64_t hash_seed)
    : owner_(std::move(owner)),
      deltas_(deltas),
      reader_(deltas),
      slice_(slice),
      hash_seed_(hash_seed),
      shards_(1 + (deltas.size() / kBytesPerShard)) {}
Survey::Survey(Survey&& other) noexcept = default;
Survey& Survey::operator=(Survey&& other) noexcept = default;
Survey::~Survey() = default;

bool Survey::step() {
  for (std::size_t left = kSlicesAtOnce * slice_; left > 0 && !is_done(); --left) {
    const Delta delta = reader_.next();
    latest_time_ = std::max(latest_time_, delta.latest_time());
    const std::uint64_t its_hash = hash(delta.db, delta.key);
    shards_[its_hash % shards_.size()].hashes.insert(its_hash);
  }
  return !is_done();
}

bool Survey::touches(Db db, std::string_view key) const {
  const std::uint64_t its_hash = hash(db, key);
  return shards_[its_hash % shards_.size()].hashes.contains(its_hash);
}

std::uint64_t Survey::hash(Db db, std::string_view key) const {
  return XXH3_64bits_withSeed(key.data(), key.size(), hash_seed_ + db);
}

}  // namespace joinery::keyspace
