#include "commands/deadline.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

Error invalid_time(const Call& call) {
  return Error(fmt::format("ERR invalid expire time in '{}' command", lower_case(call[0])));
}

}  // namespace

const TimeForm* time_option(const Call& call, std::size_t at) {
  if (call.is_option(at, "ex")) return &kInSeconds;
  if (call.is_option(at, "px")) return &kInMilliseconds;
  if (call.is_option(at, "exat")) return &kAtSecond;
  if (call.is_option(at, "pxat")) return &kAtMillisecond;
  return nullptr;
}

Milliseconds deadline_from(const Call& call, std::size_t at, TimeForm form) {
  require(call.keyspace.clock_mode() == keyspace::ClockMode::hybrid,
          "ERR expiry needs wall time, which --clock logical ignores");
  Milliseconds deadline = 0;
  if (__builtin_mul_overflow(call.integer(at), form.unit, &deadline) ||
      __builtin_add_overflow(deadline, form.is_from_now ? call.keyspace.now() : 0, &deadline)) {
    throw invalid_time(call);
  }
  return deadline;
}

Milliseconds positive_deadline_from(const Call& call, std::size_t at, TimeForm form) {
  if (call.integer(at) <= 0) throw invalid_time(call);
  return deadline_from(call, at, form);
}

void expire_at(const Call& call, Key& key, Milliseconds deadline) {
  if (deadline <= call.keyspace.expiry_time()) {
    key.erase();
    call.notify(keyspace::kDeleted, key);
  } else {
    key.set_deadline(deadline);
    call.notify(keyspace::kDeadlineSet, key);
  }
}

bool clear_deadline(const Call& call, Key& key) {
  if (!key.deadline()) return false;
  key.set_deadline(std::nullopt);
  call.notify(keyspace::kDeadlineCleared, key);
  return true;
}

}  // namespace joinery::commands
