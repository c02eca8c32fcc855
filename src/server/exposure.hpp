#pragma once

#include "server/options.hpp"

#include <optional>

namespace joinery::server {

// Nothing goes beyond loopback unguarded, unless a flag waives that.

/// Throws `std::invalid_argument`, which says what is needed.
void refuse_exposure(const Options& options, bool needs_no_login);

/// Why a link to or from this host may not be made.
std::optional<std::string> exposure(const Options& options, const std::string& host);

}  // namespace joinery::server
