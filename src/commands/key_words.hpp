#pragma once

#include "commands/command.hpp"

namespace joinery::commands {

/// Calls `visit` with the index of each word that is a key. Returns false, having left out the
/// counted keys, if their count is no number or passes the last word.
bool for_each_key_word(const Command& command, Words words,
                       absl::FunctionRef<void(std::size_t at)> visit);

}  // namespace joinery::commands
