#include "engine/memory_limit.hpp"

#include <fmt/core.h>

namespace joinery::engine {
namespace {

using Which = keyspace::PageOut::Which;

// Eviction leaves this share free, so that its tombstones can wait for the peers without being
// paged.
constexpr std::uint64_t kSpareOneIn = 64;

std::string size_text(std::uint64_t bytes) {
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1U << 20U));
}

}  // namespace

std::uint64_t MemoryLimit::goal() const {
  return keyspace_.eviction().evicts() ? limit_ - (limit_ / kSpareOneIn) : limit_;
}

bool MemoryLimit::step(Outlook outlook, Eviction eviction) {
  const bool may_evict = eviction == Eviction::now;
  const bool is_lapsing = is_near() && keyspace_.lapse();
  bool has_evicted = may_evict && limit_ != 0 && !is_lapsing && keyspace_.evict(goal(), limit_);

  Outcome freed = Outcome::none;
  if (is_passed()) {
    freed = free_dormant(outlook);
  } else if (outlook == Outlook::held_up) {
    freed = keyspace_.page_out().step(Which::waiting, keyspace_.now());
  }
  is_behind_ =
      freed != Outcome::none && outlook == Outlook::held_up && keyspace_.page_out().is_behind();
  waits_for_disk_ = freed == Outcome::later;

  room_ = Room::enough;
  if (is_passed() && (freed != Outcome::none || !is_passed_by_pinned_keys())) {
    const auto [all, live] = keyspace_.footprint();
    // What is dormant and cannot be freed leaves less room for live keys, down to half.
    const std::uint64_t least = limit_ / 2;
    if (may_evict && freed == Outcome::none && !is_lapsing && !has_evicted)
      has_evicted = keyspace_.evict(std::max(least, live - std::min(live, all - goal())));
    const bool is_coming =
        is_lapsing ||
        (eviction != Eviction::impossible && live > least && keyspace_.evictable_keys() > 0) ||
        (freed != Outcome::none && live <= limit_);
    room_ = is_coming ? Room::coming : Room::none;
  }
  return is_lapsing || has_evicted || freed == Outcome::some;
}

// A key that has come back for a write is like that write's request, which does not count.
bool MemoryLimit::is_passed_by_pinned_keys() const {
  return keyspace_.pager().has_pinned_keys() && keyspace_.footprint().live <= limit_ &&
         !keyspace_.pager().failure();
}

MemoryLimit::Outcome MemoryLimit::free_dormant(Outlook outlook) {
  Outcome outcome = Outcome::none;
  if (outlook == Outlook::dropped_at_once) {
    const keyspace::Statistics data = keyspace_.statistics();
    if (data.tombstones > data.paged_tombstones.pages || data.lapsed > data.paged_expired.pages)
      outcome = Outcome::later;
  } else {
    outcome = keyspace_.page_out().step(Which::all, keyspace_.now());
  }
  return std::max(outcome, keyspace_.is_flushing() ? Outcome::later : Outcome::none);
}

std::string MemoryLimit::explanation() const {
  const auto [all, live] = keyspace_.footprint();
  const keyspace::EvictionPolicy& policy = keyspace_.eviction();
  if (const auto failure = keyspace_.pager().failure(); failure && live <= limit_) {
    return fmt::format(
        "Tombstones and expired keys take {} of {}, and cannot be paged out: {}. Free some disk "
        "space, or bring back or retire the member that is away.",
        size_text(all - live), size_text(limit_), *failure);
  }
  if (live <= limit_ - (limit_ / 8)) {
    return fmt::format(
        "Live keys take {} of {}, and what cannot be paged out takes the rest, such as the epochs "
        "that CRDT.RESET leaves. Raise --max-memory.",
        size_text(live), size_text(limit_));
  }
  return fmt::format(
      "Live keys take {} of {}{}. Delete some, raise --max-memory, or set {} --eviction policy.",
      size_text(live), size_text(limit_), policy.is_volatile ? ", and none has a deadline" : "",
      policy.evicts() ? "another" : "an");
}

}  // namespace joinery::engine
