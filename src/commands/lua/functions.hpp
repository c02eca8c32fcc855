#pragma once

#include "commands/library.hpp"
#include "commands/lua/api.hpp"

namespace joinery::commands::lua {

/// Runs a library's code, which registers its functions. The result must go before the state does.
/// Throws `Error`.
Library compile_library(lua_State* state, std::string_view code);

/// `redis.register_function`.
int register_function(lua_State* state);

}  // namespace joinery::commands::lua
