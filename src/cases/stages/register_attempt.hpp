#pragma once

#include "cases/stages/register.hpp"

namespace joinery::cases {

/// Faulty on purpose: FA-74891's `attempt`.
struct RegisterAttempt : PlainRegister {
  void merge(const RegisterAttempt& other) {
    clock = other.time;  // The fault: this can turn the clock back.
    take_if_later(other);
  }
};

}  // namespace joinery::cases
