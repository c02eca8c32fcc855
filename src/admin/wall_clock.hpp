#pragma once

#include <chrono>
#include <cstdint>

namespace joinery::admin {

/// Since 1970.
inline std::int64_t milliseconds_now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace joinery::admin
