#pragma once

#include "commands/call.hpp"

namespace joinery::commands {

inline bool is_valid_flush(Words words) {
  return words.size() == 1 ||
         (words.size() == 2 && (lower_case(words[1]) == "sync" || lower_case(words[1]) == "async"));
}

}  // namespace joinery::commands
