#pragma once

#include "cases/stages/register.hpp"

namespace joinery::cases {

/// Faulty on purpose: FA-74891's `failure`.
struct RegisterFailure : PlainRegister {
  void merge(const RegisterFailure& other) {
    take_if_later(other);  // The fault: the clock never hears of other.time.
  }
};

}  // namespace joinery::cases
