#pragma once

#include "cases/stages/counter.hpp"

namespace joinery::cases {

/// Faulty on purpose: FA-75101's `failure`.
struct CounterFailure : PlainCounter {
  void merge(const CounterFailure& other) {
    if (other.epoch > epoch) epoch = other.epoch;  // The fault: the old epoch's slots stay.
    if (other.epoch == epoch) slots.merge(other.slots);
  }
};

}  // namespace joinery::cases
