#include "keyspace/deadline.hpp"

#include "keyspace/assembler.hpp"

namespace joinery::keyspace {
namespace {

// A slot's increments share a stamp, and may each have seen another deadline.
auto rank_of(const Deadline::Carried& carried) {
  return std::tuple(std::cref(carried.stamp), !carried.value, carried.value);
}

}  // namespace

bool Deadline::merge(const Deadline& other, LamportClock& clock) {
  bool changed = written.merge(other.written, clock);
  if (changed || (other.is_deleted && !is_deleted && written == other.written)) {
    changed = true;
    is_deleted = other.is_deleted;
    if (carried.stamp.time != 0 && carried.stamp <= written.stamp()) carried = {};
  }
  if (other.carried.stamp.time == 0) return changed;
  clock.observe(other.carried.stamp);
  if (other.carried.stamp <= written.stamp() || rank_of(other.carried) <= rank_of(carried))
    return changed;
  carried = other.carried;
  return true;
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
