#include "replication/receiving/arrival.hpp"

namespace joinery::replication {

Arrival::Arrival(const Environment& env, std::string_view bytes)
    : keyspace_(env.keyspace()),
      bytes_(std::make_shared<const std::string>(bytes)),
      entry_(read_entry(*bytes_)) {
  if (deltas().size() > env.slice_bytes()) survey_ = keyspace_.survey(bytes_, deltas());
}

std::string_view Arrival::deltas() const {
  if (const auto* batch = std::get_if<Batch>(&entry_)) return batch->deltas.bytes;
  if (const auto* chunk = std::get_if<Chunk>(&entry_)) return chunk->deltas.bytes;
  return {};
}

// No slice is read during another's merge. That leaves a gap between two large merges, in which
// smaller entries, checkpoints and forgetting get their turns.
bool Arrival::prepare() {
  if (keyspace_.is_merging()) return false;
  if (survey_) return !survey_->step();
  return !std::holds_alternative<Batch>(entry_) || pages_.is_over(keyspace_.pager(), deltas());
}

std::uint64_t Arrival::latest_time() const {
  if (!survey_) return keyspace::latest_time_in(deltas());
  invariant(survey_->is_done(), "an entry is read through before it is taken");
  return survey_->latest_time();
}

}  // namespace joinery::replication
