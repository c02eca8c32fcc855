#pragma once

#include "storage/paging/name_filter.hpp"
#include "storage/paging/page_scan.hpp"

namespace joinery::storage {

/// Tells most names that have no page, without the disk.
///
/// A Bloom filter cannot grow. So there are 256, each for the pages whose keys begin with one byte
/// of their name's hash, and a full one is made anew from those keys, in the background.
class PageFilter {
 public:
  static std::uint64_t hash_of(std::string_view name);
  static std::uint8_t first_byte(std::uint64_t hash) {
    return static_cast<std::uint8_t>(hash >> 56U);
  }

  [[nodiscard]] bool may_have(std::uint64_t hash) const {
    return shards_[first_byte(hash)].filter.may_have(hash);
  }
  /// Returns whether its part is now due to be made anew.
  bool add(std::uint64_t hash);

  /// Makes that part anew. All that has been added must be written by the tasks now in order.
  static void renew(const std::shared_ptr<PageFilter>& filter, std::uint64_t hash,
                    PageThreads& threads, std::shared_ptr<Scratch> scratch);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Shard {
    NameFilter filter;
    std::optional<std::vector<std::uint64_t>> added_since;  // While it is being made anew.
  };

  void replace(Shard& shard, NameFilter filter);

  std::array<Shard, 256> shards_;
  std::size_t renewals_ = 0;
  std::size_t bytes_ = shards_.size() * shards_[0].filter.bytes();
};

}  // namespace joinery::storage
