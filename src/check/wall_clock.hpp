#pragma once

// The time that a subject is shown. It follows from the history, so every replay sees the same.

#include "check/scenario.hpp"

#include <array>
#include <chrono>

namespace joinery::checker {

using Milliseconds = std::chrono::milliseconds;

/// The furthest that a clock may be set from true time: about 30 years.
inline constexpr Milliseconds kMaxOffset{1'000'000'000'000};

/// The true time of an event, since 1970, after that many earlier updates. Each update comes a
/// second after the last, and any other event half way between two. So events that change nothing
/// leave the time as it was, and a search can still tell that two states are the same.
constexpr Milliseconds true_time(std::size_t earlier_updates, Event::Kind kind) {
  constexpr Milliseconds kStart{1'700'000'000'000};
  return kStart + std::chrono::seconds(earlier_updates) +
         Milliseconds(kind == Event::Kind::update ? 1000 : 500);
}

/// The offsets that `--skew` sets. The exhaustive search tries the first `kMainOffsets`: a clock a
/// second behind gives an update the very time of the one before it.
inline constexpr std::array<std::int64_t, 16> kOffsets{
    -86'400'000, 86'400'000, -1000,   0,      -1,        1,          -999,           -1001,
    1000,        -2000,      -60'000, 60'000, 3'600'000, -3'600'000, -2'592'000'000, 2'592'000'000};
inline constexpr std::size_t kMainOffsets = 3;

Event clock_event(const Setting& setting, std::uint16_t replica, std::int64_t offset);

/// Of a clock event.
Milliseconds offset_of(const Setting& setting, const Event& event);

/// "-1 day", "+1500 ms".
std::string offset_in_words(Milliseconds offset);

}  // namespace joinery::checker
