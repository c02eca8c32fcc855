#pragma once

// Increments of a string or of a hash's field. Each replies with the new value.

#include "commands/call.hpp"

namespace joinery::commands {

void increment(Call& call, Key& key, Place place, std::int64_t step);
void increment_float(Call& call, Key& key, Place place, std::string_view step);

}  // namespace joinery::commands
