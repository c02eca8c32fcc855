#pragma once

#include "keyspace/delta.hpp"

#include <memory>

namespace joinery::keyspace {

/// Reads a long list of deltas through, a slice at a time. That proves that the list can be merged,
/// and tells which keys it touches.
class Survey {
 public:
  /// The deltas are part of `owner`. Throws `DecodeError`.
  Survey(std::shared_ptr<const std::string> owner, std::string_view deltas, std::size_t slice,
         std::uint64_t hash_seed);
  Survey(Survey&& other) noexcept;
  Survey& operator=(Survey&& other) noexcept;
  ~Survey();

  /// Returns whether more is left. Throws `DecodeError`.
  bool step();
  [[nodiscard]] bool is_done() const { return reader_.done(); }

  [[nodiscard]] std::string_view deltas() const { return deltas_; }

  // Of what it has read so far.

  [[nodiscard]] std::uint64_t latest_time() const { return latest_time_; }
  [[nodiscard]] bool touches(Db db, std::string_view key) const;

 private:
  struct Shard;

  [[nodiscard]] std::uint64_t hash(Db db, std::string_view key) const;

  std::shared_ptr<const std::string> owner_;
  std::string_view deltas_;
  DeltaReader reader_;
  std::size_t slice_;
  std::uint64_t hash_seed_;
  std::uint64_t latest_time_ = 0;
  std::vector<Shard> shards_;  // Of the keys' hashes. One large set would pause as it grew.
};

}  // namespace joinery::keyspace
