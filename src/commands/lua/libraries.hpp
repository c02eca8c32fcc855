#pragma once

#include "commands/lua/api.hpp"

#include <cstdint>

namespace joinery::commands::lua {

// Each of these pushes a table, with only what a script may have.

void open_base(lua_State* state);
void open_json(lua_State* state);
void open_math(lua_State* state);
void open_redis(lua_State* state);
void open_string(lua_State* state);
void open_table(lua_State* state);

/// Starts `math.random` afresh.
void seed_random(lua_State* state, std::uint32_t seed);

}  // namespace joinery::commands::lua
