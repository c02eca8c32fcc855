#include "replication/ledger/batch_index.hpp"

#include "replication/format/messages.hpp"

namespace joinery::replication {
namespace {

// What a batch costs beyond its bytes, here and on disk. It keeps tiny ones from filling memory.
constexpr std::size_t kOverhead = 64;

constexpr std::size_t kDroppedAtOnce = 65'536;

}  // namespace

void BatchIndex::add(const ReplicaId& writer, std::uint64_t number, Position position,
                     std::size_t size, keyspace::Milliseconds now) {
  if (size > kMaxBatch) return;
  Series& series = series_[writer];
  if (number != series.first + series.locations.size()) series = {.first = number};
  invariant(series.locations.empty() || series.locations.back().position < position,
            "a writer's batches are in the journal in their order");
  series.locations.push_back({position, offset_, now});
  offset_ += size + kOverhead;
}

const BatchIndex::Location* BatchIndex::find(const ReplicaId& writer, std::uint64_t number) const {
  const auto found = series_.find(writer);
  if (found == series_.end()) return nullptr;
  const auto& [first, locations] = found->second;
  return number >= first && number - first < locations.size() ? &locations[number - first]
                                                              : nullptr;
}

std::optional<std::uint64_t> BatchIndex::first_of(const ReplicaId& writer) const {
  const auto found = series_.find(writer);
  return found == series_.end() ? std::nullopt : std::optional(found->second.first);
}

std::optional<BatchIndex::Next> BatchIndex::next(const VersionVector& held,
                                                 const VersionVector& goal) const {
  std::optional<Next> first;
  for (const auto& [writer, head] : goal) {
    const std::uint64_t last = number_in(held, writer);
    if (last >= head.number) continue;
    Next next{writer, last + 1, find(writer, last + 1)};
    if (next.location == nullptr) return next;
    if (!first || next.location->position < first->location->position) first = next;
  }
  return first;
}

std::optional<std::uint64_t> BatchIndex::backlog_of(const VersionVector& held,
                                                    const VersionVector& goal) const {
  const std::optional<Next> first = next(held, goal);
  if (!first) return 0;
  if (first->location == nullptr) return std::nullopt;
  return offset_ - first->location->offset;
}

// Whether the first of the series stays.
bool BatchIndex::is_kept(const ReplicaId& writer, const Series& series,
                         const Limits& limits) const {
  const Location& location = series.locations.front();
  const std::uint64_t behind = offset_ - location.offset;
  return behind <= limits.bytes || std::ranges::any_of(limits.claims, [&](const Claim& claim) {
           return (behind - limits.bytes <= claim.extra_bytes ||
                   location.arrived > limits.claimed_since) &&
                  series.first > number_in(claim.held, writer);
         });
}

void BatchIndex::trim(const Limits& limits) {
  std::size_t left = kDroppedAtOnce;
  for (auto& [writer, series] : series_) {
    const std::uint64_t last_unneeded = number_in(limits.unneeded, writer);
    for (; left > 0 && !series.locations.empty(); --left, ++series.first) {
      if (series.first > last_unneeded && is_kept(writer, series, limits)) break;
      series.locations.pop_front();
    }
  }
  std::erase_if(series_, [](const auto& entry) { return entry.second.locations.empty(); });
}

const BatchIndex::Location* BatchIndex::first_location() const {
  const Location* first = nullptr;
  for (const auto& entry : series_) {
    const Location& front = entry.second.locations.front();
    if (first == nullptr || front.position < first->position) first = &front;
  }
  return first;
}

std::optional<Position> BatchIndex::oldest() const {
  const Location* first = first_location();
  return first == nullptr ? std::nullopt : std::optional(first->position);
}

std::uint64_t BatchIndex::bytes() const {
  const Location* first = first_location();
  return first == nullptr ? 0 : offset_ - first->offset;
}

}  // namespace joinery::replication
