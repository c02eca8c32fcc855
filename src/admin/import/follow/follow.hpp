#pragma once

#include "admin/import/import.hpp"

namespace joinery::admin {

/// Copies each primary of the source as a replica would, and then applies its writes until it is
/// told to stop. Once it has begun, it waits out a server that fails.
Import::Totals follow(const Import& import);

}  // namespace joinery::admin
