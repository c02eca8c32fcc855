#pragma once

#include "commands/call.hpp"

namespace joinery::commands {

/// One of the four ways in which a command gives a time.
struct TimeForm {
  Milliseconds unit;
  bool is_from_now;
};

inline constexpr TimeForm kInSeconds{1000, true};
inline constexpr TimeForm kInMilliseconds{1, true};
inline constexpr TimeForm kAtSecond{1000, false};
inline constexpr TimeForm kAtMillisecond{1, false};

/// If the word is `EX`, `PX`, `EXAT` or `PXAT`, and a value follows it.
const TimeForm* time_option(const Call& call, std::size_t at);

/// The deadline that a word gives, which may be long past. A logical clock refuses any.
Milliseconds deadline_from(const Call& call, std::size_t at, TimeForm form);

/// The same, for the commands whose number has to be above 0.
Milliseconds positive_deadline_from(const Call& call, std::size_t at, TimeForm form);

/// Sets the deadline of a key that exists, or deletes the key if that is not in the future.
void expire_at(const Call& call, Key& key, Milliseconds deadline);

/// Returns whether it had one.
bool clear_deadline(const Call& call, Key& key);

}  // namespace joinery::commands
