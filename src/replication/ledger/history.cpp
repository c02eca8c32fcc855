#include "replication/ledger/history.hpp"

namespace joinery::replication {
namespace {

// A run too old to be remembered contradicts nothing.
bool contradicts(const History& history, const ReplicaId& writer, Head head) {
  const auto runs = history.runs.find(writer);
  if (runs == history.runs.end() || head.number > number_in(history.applied, writer)) return false;
  const auto after = std::ranges::upper_bound(runs->second, head.number, {}, &Run::first);
  return after != runs->second.begin() && std::prev(after)->id != head.run;
}

void keep_latest(std::vector<Run>& runs) {
  if (runs.size() > wire::kMaxElements) runs.erase(runs.begin(), runs.end() - wire::kMaxElements);
}

}  // namespace

Fit History::fit_of(const Batch& batch) const {
  const Head last = head_in(applied, batch.writer);
  if (batch.head.number <= last.number) {
    return contradicts(*this, batch.writer, batch.head) ? Fit::forked : Fit::repeat;
  }
  if (batch.head.number > last.number + 1) return Fit::early;
  if (!batch.basis) return batch.head.run == last.run ? Fit::fits : Fit::forked;
  if (head_in(*batch.basis, batch.writer) != last) return Fit::forked;
  // Nothing was forgotten here that the writer had not acknowledged in an earlier run.
  return covers(*batch.basis, forgotten) ? Fit::fits : Fit::stale;
}

std::optional<ReplicaId> History::fork_in(const VersionVector& vector) const {
  HeadsInOrder own(applied);
  for (const auto& [writer, head] : vector) {
    if (own.of(writer) != head && contradicts(*this, writer, head)) return writer;
  }
  return std::nullopt;
}

std::optional<Misfit> History::misfit_of(const History& other) const {
  if (const auto writer = fork_in(other.applied)) return Misfit{Fit::forked, *writer};
  if (const auto writer = other.fork_in(applied)) return Misfit{Fit::forked, *writer};
  for (const auto& [writer, its_runs] : other.runs) {
    for (const Run& run : its_runs) {
      if (run.first > number_in(applied, writer) && !covers(run.basis, forgotten)) {
        return Misfit{Fit::stale, writer};
      }
    }
  }
  return std::nullopt;
}

std::uint64_t History::last_start(const ReplicaId& writer) const {
  const auto found = runs.find(writer);
  return found == runs.end() || found->second.empty() ? 0 : found->second.back().first;
}

void History::add(const Batch& batch) {
  raise(applied, batch.writer, batch.head);
  if (!batch.basis) return;
  std::vector<Run>& its_runs = runs[batch.writer];
  its_runs.push_back({batch.head.run, batch.head.number, *batch.basis});
  keep_latest(its_runs);
}

void History::add(const History& other) {
  for (const auto& [writer, its_runs] : other.runs) {
    if (number_in(other.applied, writer) > number_in(applied, writer)) runs[writer] = its_runs;
  }
  drop_excess_runs();
  join(applied, other.applied);
  forget(other.forgotten);
}

void History::drop_excess_runs() {
  for (auto& of_writer : runs) keep_latest(of_writer.second);
}

// The runs that ended before these batches can go: a member that is still in one is stale anyway.
void History::forget(const VersionVector& batches) {
  join(forgotten, batches);
  for (auto& [writer, its_runs] : runs) {
    const auto after =
        std::ranges::upper_bound(its_runs, number_in(forgotten, writer), {}, &Run::first);
    if (after != its_runs.begin()) its_runs.erase(its_runs.begin(), std::prev(after));
  }
}

}  // namespace joinery::replication
