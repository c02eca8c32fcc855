#pragma once

#include "admin/import/deployment.hpp"
#include "admin/import/reader.hpp"

namespace joinery::admin {

/// Gives a flaw to each key that the target holds otherwise. Deadlines may be `slack` milliseconds
/// apart.
void compare(std::span<const Piece> pieces, Deployment& target, std::int64_t slack);

/// The same, for a stream, which it reads itself.
void compare_stream(Endpoint& source, SourceKey& key, Endpoint& target, std::int64_t slack);

}  // namespace joinery::admin
