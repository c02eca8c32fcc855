#pragma once

#include "admin/import/deployment.hpp"

namespace joinery::admin {

/// Gives a flaw to each key that differs at the target. Deadlines may be `slack` milliseconds
/// apart.
void compare(std::span<const Piece> pieces, Deployment& target, std::int64_t slack);

void compare_stream(const SourceStream& stream, Endpoint& target, std::int64_t slack);

}  // namespace joinery::admin
