#pragma once

#include "commands/call.hpp"

namespace joinery::admin {

/// What a command of a newer Redis or Valkey comes to in Redis 7.0's, given that it has succeeded.
struct OlderForm {
  std::vector<std::vector<std::string_view>> commands;
  bool loses_field_deadlines = false;
};

/// Nothing if the command has no such form, or is one already.
std::optional<OlderForm> older_form_of(commands::Words words);

}  // namespace joinery::admin
