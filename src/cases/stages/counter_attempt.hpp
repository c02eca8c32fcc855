#pragma once

#include "cases/stages/counter.hpp"

namespace joinery::cases {

/// Faulty on purpose: FA-75101's `attempt`.
struct CounterAttempt : PlainCounter {
  void merge(const CounterAttempt& other) {
    if (other.epoch > epoch) slots = other.slots;  // The fault: the old epoch's number stays.
    if (other.epoch == epoch) slots.merge(other.slots);
  }
};

}  // namespace joinery::cases
