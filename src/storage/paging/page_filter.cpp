#include "storage/paging/page_filter.hpp"

#include "keyspace/digest.hpp"

namespace joinery::storage {
namespace {

constexpr std::size_t kMostRenewals = 8;  // Each keeps old files and memory from being freed.

NameFilter filter_of(Scratch::Pass& pass) {
  std::vector<std::uint64_t> hashes;
  while (pass.next()) hashes.push_back(PageFilter::hash_of(pass.key().substr(1)));
  NameFilter filter(hashes.size());
  for (const std::uint64_t hash : hashes) filter.add(hash);
  return filter;
}

}  // namespace

// It is the same at every member, so one's sweep writes in the order in which another's pages lie.
std::uint64_t PageFilter::hash_of(std::string_view name) { return keyspace::checksum(name); }

bool PageFilter::add(std::uint64_t hash) {
  Shard& shard = shards_[first_byte(hash)];
  shard.filter.add(hash);
  if (shard.added_since) shard.added_since->push_back(hash);
  return !shard.added_since && shard.filter.is_overfull() && renewals_ < kMostRenewals;
}

void PageFilter::renew(const std::shared_ptr<PageFilter>& filter, std::uint64_t hash,
                       PageThreads& threads, std::shared_ptr<Scratch> scratch) {
  const std::uint8_t part = first_byte(hash);
  filter->shards_[part].added_since.emplace();
  ++filter->renewals_;
  threads.in_order([filter, part, &threads, scratch = std::move(scratch)] {
    threads.beside([filter, part, source = std::make_shared<SharedPass>(scratch, part)] {
      return [filter, part, made = filter_of(source->pass)] {
        filter->replace(filter->shards_[part], made);
      };
    });
    return PageThreads::Result();
  });
}

void PageFilter::replace(Shard& shard, NameFilter filter) {
  for (const std::uint64_t hash : shard.added_since.value()) filter.add(hash);
  bytes_ += filter.bytes() - shard.filter.bytes();
  shard = {std::move(filter)};
  --renewals_;
}

}  // namespace joinery::storage
