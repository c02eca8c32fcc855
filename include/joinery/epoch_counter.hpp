#pragma once

#include <joinery/epoch.hpp>
#include <joinery/g_counter.hpp>

namespace joinery {

/// A counter that can be reset. A reset beats every increment that had not seen it.
using EpochCounter = Epoch<GCounter>;

}  // namespace joinery
