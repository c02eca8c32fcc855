#pragma once

#include "check/scenario.hpp"

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <string>

namespace joinery::checker {

inline constexpr std::size_t kMaxReplicas = 10'000;
inline constexpr std::size_t kMaxEvents = 10'000'000;
inline constexpr std::size_t kMaxOps = 1000;

/// Whose code is to run the events. Joinery's own takes only its types, and only integers from 0 up
/// as amounts. Other code may have types of its own, and count in any numbers.
enum class Audience : std::uint8_t { joinery, anyone };

// Each of these throws an `InputError` that names the event and the cause.

/// Ignores keys other than a scenario's own.
Scenario parse_scenario(std::string_view text, Audience audience);

/// The same, for an object whose type is given elsewhere.
Scenario parse_scenario(const nlohmann::json& json, const std::string& type, Audience audience);

/// Takes each update named "clock", in a type of the user's own, as setting a clock.
void read_clock_events(Scenario& scenario);

/// Adds a list of updates without replicas to the setting. They may be patterns.
void parse_ops(const nlohmann::json& json, Audience audience, Setting& setting);

}  // namespace joinery::checker
