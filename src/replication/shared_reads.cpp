#include "replication/shared_reads.hpp"

namespace joinery::replication {
namespace {

constexpr std::size_t kKeptReadsBytes = 262'144;

}  // namespace

void SharedReads::collect() {
  const std::string keys = env_.keyspace().take_reads();
  if (!keys.empty() && !ledger_.peers().empty())
    keep({ledger_.writer(), ledger_.run(), ++serial_, {keys}});
}

void SharedReads::take(const Reads& reads) {
  if (!ledger_.is_peer(reads.writer)) return;
  auto& [run, serial] = latest_[reads.writer];
  if (std::exchange(run, reads.run) == reads.run && reads.serial <= serial) return;
  serial = reads.serial;
  env_.keyspace().merge_reads(reads.keys.bytes);
  if (!env_.settings().has_hub) keep(reads);
}

void SharedReads::keep(const Reads& reads) {
  kept_.push_back(message_bytes(reads));
  kept_bytes_ += kept_.back().size();
  for (; kept_bytes_ > kKeptReadsBytes; ++dropped_, kept_.pop_front())
    kept_bytes_ -= kept_.front().size();
}

std::optional<Reads> SharedReads::next(std::uint64_t& place) const {
  place = std::max(place, dropped_);
  if (place == end()) return std::nullopt;
  return std::get<Reads>(read_message(kept_[place++ - dropped_]));
}

}  // namespace joinery::replication
