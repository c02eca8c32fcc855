#pragma once

#include "crdt/document/state.hpp"

namespace joinery::detail {

/// Reverts the latest step of which anything is left, and merges what that did into `delta`.
void revert_step(DocumentState& state, Direction direction, const ReplicaId& self,
                 DocumentState& delta);

}  // namespace joinery::detail
