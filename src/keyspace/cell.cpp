#include "keyspace/cell.hpp"

#include <algorithm>
#include <tuple>

namespace joinery::keyspace {
namespace {

const ReplicaId& writer_of(const Slot& slot) { return slot.born.writer; }

void drop_slots_through(Cell& cell, const Stamp& floor) {
  const auto dropped =
      std::ranges::remove_if(cell.slots, [&](const Slot& slot) { return slot.born <= floor; });
  cell.slots.erase(dropped.begin(), dropped.end());
}

// Of two slots of one writer, the later wins.
bool merge_slot(Cell& cell, const Slot& theirs) {
  const auto ours = std::ranges::lower_bound(cell.slots, writer_of(theirs), {}, writer_of);
  if (ours == cell.slots.end() || writer_of(*ours) != writer_of(theirs)) {
    cell.slots.insert(ours, theirs);
    return true;
  }
  if (std::tie(theirs.born.time, theirs.version) <= std::tie(ours->born.time, ours->version))
    return false;
  *ours = theirs;
  return true;
}

}  // namespace

bool Cell::merge(const Cell& other, LamportClock& clock) {
  bool changed = base.merge(other.base, clock);
  if (changed) {
    is_draft = other.is_draft;
    drop_slots_through(*this, base.stamp());
  }
  for (const Slot& slot : other.slots) {
    clock.observe(slot.born);
    if (slot.born > base.stamp()) changed |= merge_slot(*this, slot);
  }
  return changed;
}

void Cell::drop_through(const Stamp& floor) {
  if (base.stamp() <= floor) {
    base = {};
    is_draft = false;
  }
  drop_slots_through(*this, floor);
}

std::uint64_t Cell::earliest_time() const {
  std::uint64_t earliest = base.stamp().time == 0 ? UINT64_MAX : base.stamp().time;
  for (const Slot& slot : slots) earliest = std::min(earliest, slot.born.time);
  return earliest;
}

const Stamp& Cell::latest_stamp() const {
  const Stamp* latest = &base.stamp();
  for (const Slot& slot : slots) latest = &std::max(*latest, slot.born);
  return *latest;
}

const Slot* Cell::slot_of(const ReplicaId& writer) const {
  const auto found = std::ranges::find(slots, writer, writer_of);
  return found == slots.end() ? nullptr : &*found;
}

std::optional<Amount> Cell::sum(Kind kind) const {
  const auto& value = base.value();
  const std::optional<Amount> start = value ? amount_of(kind, *value) : Amount();
  if (!start) return std::nullopt;
  Amount total = *start;
  for (const Slot& slot : slots) total = total + slot.total;
  return total;
}

Text Cell::text() const {
  if (!slots.empty()) {
    if (const std::optional<Amount> total = sum(Kind::string)) return Text(*total);
  }
  return Text(base.value().value_or(""));
}

double Cell::score() const {
  if (!slots.empty()) {
    if (const std::optional<Amount> total = sum(Kind::zset)) return to_score(*total);
  }
  const auto& value = base.value();
  return value ? ScoreBytes::read(*value) : 0;
}

}  // namespace joinery::keyspace
