#include "keyspace/deadline.hpp"

#include "keyspace/assembler.hpp"

#include <algorithm>
#include <utility>

namespace joinery::keyspace {
namespace {

// A slot's increments share a stamp, and may each have seen another deadline.
bool is_before(const Deadline::Carried& a, const Deadline::Carried& b) {
  return std::tuple(std::cref(a.stamp), !a.value, a.value) <
         std::tuple(std::cref(b.stamp), !b.value, b.value);
}

// A write to `written` clears what earlier writes have carried, unless it says otherwise.
Deadline::Carried in_full(const Deadline& deadline) {
  return deadline.carried.stamp.time != 0 ? deadline.carried
                                          : Deadline::Carried{deadline.written.stamp()};
}

}  // namespace

bool Deadline::merge(const Deadline& other, LamportClock& clock) {
  if (other.is_blank()) return false;
  const bool is_any_carried = carried.stamp.time != 0 || other.carried.stamp.time != 0;
  Carried latest;
  if (is_any_carried) {
    clock.observe(other.carried.stamp);
    latest = std::max(in_full(*this), in_full(other), is_before);
  }
  bool changed = written.merge(other.written, clock);
  if (changed || (other.is_deleted && !is_deleted && written == other.written)) {
    changed = true;
    is_deleted = other.is_deleted;
  }
  if (!is_any_carried) return changed;
  if (latest == Carried{written.stamp()}) latest = {};
  return std::exchange(carried, latest) != latest || changed;
}

Deadline Deadline::ending_life(const Stamp& now, Level level) const {
  Deadline delta{detail::Assembler::lww<Milliseconds>(now, {})};
  if (level == Level::one) return delta;
  delta.is_deleted = true;
  delta.carried = {in_full(*this).stamp};
  return delta;
}

Deadline Deadline::after_expiry() const {
  Deadline left = *this;
  LamportClock unused("");
  left.merge({detail::Assembler::lww<Milliseconds>(expiry_stamp(), {}), /*is_deleted=*/true},
             unused);
  return left;
}

// On equal stamps, absence wins.
Deadline Deadline::clearing() const {
  if (is_carried()) return {.carried = {carried.stamp}};
  return {detail::Assembler::lww<Milliseconds>(written.stamp(), {})};
}

}  // namespace joinery::keyspace
