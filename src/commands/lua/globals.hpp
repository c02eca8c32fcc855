#pragma once

#include "commands/call.hpp"
#include "commands/lua/api.hpp"

namespace joinery::commands::lua {

// Scripts see the globals and each library through a view: an empty table that refuses assignment.

void install_globals(lua_State* state);

/// Pushes them as a table.
void push_words(lua_State* state, Words words);

/// Sets `KEYS` and `ARGV`.
void set_arguments(lua_State* state, Words keys, Words arguments);

/// Drops those, and undoes what `rawset` and the like have done to the views.
void reset_globals(lua_State* state);

}  // namespace joinery::commands::lua
