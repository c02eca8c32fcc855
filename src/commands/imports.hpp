#pragma once

// `joinery import --follow` sends the source's writes in transactions that begin with
// `CRDT.IMPORT ADVANCE source old new`. So its position is stored with the writes that it covers.

#include "commands/call.hpp"

namespace joinery::commands {

/// Throws unless the import is at the position from which the transaction goes on. So none is
/// applied twice, or after one that was refused.
void require_import_position(const Call& call, const Transaction& transaction);

/// After a client has emptied or swapped databases, an import has to copy everything again.
void forget_imports(const Call& call);

}  // namespace joinery::commands
