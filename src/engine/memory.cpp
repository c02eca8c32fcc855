// What the engine does about memory.

#include "engine/engine.hpp"

#include <fmt/core.h>

namespace joinery::engine {
namespace {

using Eviction = MemoryLimit::Eviction;
using Outlook = MemoryLimit::Outlook;

constexpr Milliseconds kMemoryReminder = 60'000;

bool is_time_to_warn(Milliseconds& next, Milliseconds now) {
  if (now < next) return false;
  next = now + kMemoryReminder;
  return true;
}

}  // namespace

Outlook Engine::outlook() const {
  if (is_loading_)
    return replica_->ledger().peers().empty() ? Outlook::dropped_soon : Outlook::held_up;
  if (keyspace_.has_imports()) return Outlook::held_up;
  if (replica_->forgets_at_once()) return Outlook::dropped_at_once;
  return replica_->is_held_up() ? Outlook::held_up : Outlook::dropped_soon;
}

bool Engine::make_room() {
  const bool can_write = replica_->ledger().has_begun() && !disk_.failure();
  return !is_loading_ && memory_.step(outlook(), can_write ? Eviction::now : Eviction::impossible);
}

void Engine::make_room_while_loading() {
  for (;;) {
    keyspace_.pager().work(keyspace_.now());
    if (memory_.step(outlook(), Eviction::impossible)) continue;
    if (!memory_.waits_for_disk()) return;
    keyspace_.pager().wait();
  }
}

// A script asks this too, and no key may go in the middle of one.
std::optional<std::string> Engine::memory_error() {
  if (!memory_.is_passed()) return std::nullopt;
  memory_.step(outlook(), Eviction::after_this_command);
  if (memory_.room() != MemoryLimit::Room::none) return std::nullopt;
  const std::string explanation = memory_.explanation();
  if (is_time_to_warn(next_refusal_warning_, steady_time_))
    warn("memory is full, and writes that add data are refused. " + explanation);
  return "OOM command not allowed when used memory > 'maxmemory'. " + explanation;
}

void Engine::review_memory() {
  if (const auto failure = keyspace_.pager().failure();
      failure && is_time_to_warn(next_paging_warning_, steady_time_))
    warn("tombstones and expired keys cannot be paged out, and stay in memory: " + *failure);
  const std::uint64_t drops = keyspace_.sweeper().dropped_keys();
  if (drops > logged_drops_ && is_time_to_warn(next_drop_warning_, steady_time_)) {
    logged_drops_ = drops;
    warn(
        "expired keys have filled --max-dormant, so the oldest are being deleted; if the member "
        "that is away has renewed any of those, the renewal is lost");
  }
}

}  // namespace joinery::engine
