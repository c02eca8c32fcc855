#pragma once

#include "commands/lua/api.hpp"

#include <cstdint>
#include <initializer_list>

namespace joinery::commands::lua {

/// Pushes one of Lua's own libraries, cjson or bit, whole.
inline void open_whole(lua_State* state, lua_CFunction library) {
  lua_pushcfunction(state, library);
  lua_call(state, 0, 1);
}

/// Replaces the table on top with one that has only these of its fields.
inline void keep_only(lua_State* state, std::initializer_list<const char*> names) {
  lua_newtable(state);
  for (const char* name : names) {
    lua_getfield(state, -2, name);
    lua_setfield(state, -2, name);
  }
  lua_remove(state, -2);
}

// Each of these pushes a table, with only what a script may have.

void open_base(lua_State* state);
void open_bit(lua_State* state);
void open_json(lua_State* state);
void open_math(lua_State* state);
void open_msgpack(lua_State* state);
void open_redis(lua_State* state);
void open_string(lua_State* state);
void open_struct(lua_State* state);
void open_table(lua_State* state);

/// Undoes what a script has done to cjson's settings.
void reset_json(lua_State* state);

/// Starts `math.random` afresh.
void seed_random(lua_State* state, std::uint32_t seed);

}  // namespace joinery::commands::lua
