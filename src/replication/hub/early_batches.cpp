#include "replication/hub/early_batches.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kMaxEarlyBytes = std::size_t{32} << 20U;
constexpr std::size_t kBytesPerEarly = 192;

}  // namespace

void EarlyBatches::add(const Sender& sender, const Batch& batch, std::string_view entry) {
  if (entry.size() + kBytesPerEarly > kMaxEarlyBytes) return;
  if (batches_[batch.writer]
          .try_emplace(batch.head.number, Early{sender, std::string(entry)})
          .second)
    bytes_ += entry.size() + kBytesPerEarly;
  while (bytes_ > kMaxEarlyBytes && batches_.contains(batch.writer))
    take_first(batches_.find(batch.writer));
}

std::optional<EarlyBatches::Early> EarlyBatches::take(const Pick& is_due) {
  for (auto writer = batches_.begin(); writer != batches_.end(); ++writer) {
    const auto& [number, first] = *writer->second.begin();
    if (is_due(writer->first, number, first)) return take_first(writer);
  }
  return std::nullopt;
}

EarlyBatches::Early EarlyBatches::take_first(ByWriter::iterator writer) {
  Early first = std::move(writer->second.extract(writer->second.begin()).mapped());
  bytes_ -= first.entry.size() + kBytesPerEarly;
  if (writer->second.empty()) batches_.erase(writer);
  return first;
}

VersionVector EarlyBatches::heads() const {
  VersionVector last;
  for (const auto& [writer, batches] : batches_) last[writer].number = batches.rbegin()->first;
  return last;
}

}  // namespace joinery::replication::hub
