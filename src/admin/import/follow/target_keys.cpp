#include "admin/import/follow/target_keys.hpp"

namespace joinery::admin {

void TargetKeys::make_room_for_copy(std::optional<std::uint64_t> source_keys) {
  const bool is_first = !job_.has_begun && (job_.import.replaces || !replayer_.had_position());
  const std::uint64_t held = count();
  if (held > 0 && is_first && !job_.may_erase && !job_.import.merges) {
    throw std::invalid_argument(
        "the target already has keys. Add --replace to delete those first, or --merge to keep "
        "those that the source lacks; or choose other keys with --match");
  }
  if (held > 0 && !is_first && !job_.may_erase) {
    throw std::invalid_argument(
        "the source cannot go on from where the target is, so all has to be copied again. That "
        "first deletes the target's chosen keys, and some may be the application's by now; if they "
        "can go, run this with --replace");
  }
  if (!is_first && source_keys && 2 * *source_keys < held) {
    throw std::invalid_argument(fmt::format(
        "the source has restarted with {} keys, and the target has {} of its, which "
        "may now be the only copy; to delete those and copy again, run this with --replace",
        *source_keys, held));
  }
  job_.may_erase |= held == 0;
  job_.has_begun = true;
  replayer_.position = {.offset = static_cast<std::uint64_t>(milliseconds_now()),
                        .owns_keys = job_.may_erase};
  if (held > 0 && job_.may_erase) {
    job_.reports.warn(fmt::format("deleting {} of the target's keys, to copy afresh", held));
    if (job_.import.patterns.empty() && !job_.source_slots) replayer_.add(0, {"FUNCTION", "FLUSH"});
  }
  for (int db = 0; db < job_.databases(); ++db) job_.may_erase ? erase(db) : erase_expired(db);
}

std::uint64_t TargetKeys::count() {
  Endpoint& target = replayer_.target();
  std::uint64_t found = 0;
  for (int db = 0; db < job_.databases(); ++db) {
    target.select(db);
    target.scan([&](const std::vector<std::string>& names) {
      for (const std::string& name : names) found += job_.has(name) ? 1U : 0U;
    });
  }
  return found;
}

void TargetKeys::erase(int db) {
  replayer_.finish();
  replayer_.target().select(db);
  replayer_.target().scan([&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (job_.has(name)) replayer_.add_apart(db, {"DEL", name});
    }
    replayer_.finish();
  });
  erase_expired(db);
}

void TargetKeys::erase_expired(int db) {
  replayer_.finish();
  replayer_.target().select(db);
  for (const Answer& key : replayer_.target().client().call({"CRDT.IMPORT", "EXPIRED"}).elements) {
    const std::string name = key.text.value_or("");
    if (job_.has(name)) replayer_.add_apart(db, {"DEL", name});
  }
}

}  // namespace joinery::admin
