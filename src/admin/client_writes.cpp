#include "admin/client_writes.hpp"

namespace joinery::admin {
namespace {

using keyspace::kTicksPerMillisecond;
using keyspace::TimedCell;

bool is_removal(const TimedCell& written) {
  return written.cell.base.stamp().time != 0 && !written.cell.exists();
}

bool is_deadline_alone(const TimedCell& written) {
  return written.cell.is_blank() && written.deadline.stamp().time != 0;
}

bool is_overdue(const TimedCell& written) {
  const std::optional<keyspace::Milliseconds> deadline = written.deadline.value();
  return deadline &&
         std::cmp_greater_equal(written.deadline.stamp().time / kTicksPerMillisecond, *deadline);
}

bool is_upkeep_of(const keyspace::Key& key, const keyspace::Delta& delta) {
  const TimedCell& written = delta.state.state();
  const TimedCell& stored = key.own();
  // Clients cannot reach the elements that a concurrent write of another type hides.
  if (!delta.place.is_own())
    return is_removal(written) && key.exists() && key.kind() != delta.place.kind;
  if (is_removal(written))
    return stored.deadline.value() && written.cell.base.stamp() == stored.deadline.expiry_stamp();
  if (!is_deadline_alone(written)) return false;
  // A deadline is cleared before an emptied key's next life, and stamped again after a late write.
  return written.deadline.value()
             ? is_overdue(written) && written.deadline.value() == stored.deadline.value()
             : !key.exists();
}

}  // namespace

bool ClientWrites::is_from_client(const keyspace::Delta& delta, keyspace::Keyspace* before) {
  const TimedCell& written = delta.state.state();
  // An expiry's stamp is its deadline, a whole millisecond, as one client's in a million is too.
  const bool is_upkeep =
      has_stamp_of_upkeep(delta) ||
      (before != nullptr ? is_upkeep_of(before->key(delta.db, delta.key), delta)
                         : delta.place.is_own() && is_removal(written) &&
                               written.cell.base.stamp().time % kTicksPerMillisecond == 0);
  if (is_overdue(written)) overdue_times_.insert(written.deadline.stamp().time);
  if (!is_upkeep)
    latest_time_ =
        std::max({latest_time_, written.cell.latest_time(), written.deadline.written.stamp().time});
  return !is_upkeep;
}

// A client's write gets a new stamp of this writer's. Upkeep reuses the deadline's.
bool ClientWrites::has_stamp_of_upkeep(const keyspace::Delta& delta) const {
  const TimedCell& written = delta.state.state();
  if (delta.place.kind == keyspace::Kind::draft) return true;
  if (delta.place.kind == keyspace::Kind::list) return false;  // Its stamp is the push's.
  if (delta.place.is_own() && is_removal(written) && written.deadline.is_blank())
    return true;  // An eviction.
  if (written.cell.is_blank() && written.deadline.written.stamp().time == 0 &&
      written.deadline.carried.stamp.time != 0)
    return true;
  if (is_deadline_alone(written)) {
    const Stamp& stamp = written.deadline.written.stamp();
    return stamp.writer != writer_ || stamp.time <= latest_time_;
  }
  const Stamp& stamp = written.cell.base.stamp();
  return is_removal(written) && (stamp.writer != writer_ || overdue_times_.contains(stamp.time));
}

}  // namespace joinery::admin
