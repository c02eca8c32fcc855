#pragma once

#include <atomic>

namespace joinery::checker {

/// Set by the program's handler for Ctrl-C.
inline std::atomic<bool> interrupt_requested = false;

/// Unwinds a search once that flag is set. What it had covered stays on record.
struct Interrupted {};

inline void stop_if_interrupted() {
  if (interrupt_requested.load(std::memory_order_relaxed)) throw Interrupted();
}

}  // namespace joinery::checker
