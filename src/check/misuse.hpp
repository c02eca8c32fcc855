#pragma once

#include "check/subjects/subject.hpp"
#include "check/types/type.hpp"

namespace joinery::checker {

/// The subject, except that an error counts as "unsupported" if the history has an update that the
/// type does not permit. A correct implementation may ignore such an update, or refuse it. The type
/// is null for one of the user's own.
Subject excusing_misuse(Subject subject, const Type* type);

}  // namespace joinery::checker
