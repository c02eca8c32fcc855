#pragma once

// Lua's C++ build raises its errors as exceptions, so destructors run. It also catches every
// exception that reaches one of its protected calls.
#include <lua.hpp>

#include <string>
#include <string_view>

namespace joinery::commands::lua {

inline void push(lua_State* state, std::string_view text) {
  lua_pushlstring(state, text.data(), text.size());
}

/// Of a string or a number. Anything else is empty.
inline std::string_view text_at(lua_State* state, int at) {
  std::size_t size = 0;
  const char* bytes = lua_tolstring(state, at, &size);
  return {bytes, size};
}

inline std::string_view text_argument(lua_State* state, int at) {
  luaL_checkstring(state, at);
  return text_at(state, at);
}

/// Pushes a table's field without running a metamethod, and returns its type.
inline int push_field(lua_State* state, int table, const char* name) {
  lua_pushstring(state, name);
  lua_rawget(state, table < 0 ? table - 1 : table);
  return lua_type(state, -1);
}

/// Such as "@user_script:3", of the innermost function that is in Lua. Empty if none is running.
inline std::string current_line(lua_State* state) {
  lua_Debug frame{};
  for (int level = 0; lua_getstack(state, level, &frame) != 0; ++level) {
    lua_getinfo(state, "Sl", &frame);
    if (frame.currentline > 0) return frame.source + (':' + std::to_string(frame.currentline));
  }
  return "";
}

/// Puts a guard in place of a C function in the table on top. It goes on with `call_guarded`.
inline void guard(lua_State* state, const char* name, lua_CFunction function) {
  lua_getfield(state, -1, name);
  if (lua_getupvalue(state, -1, 1) == nullptr) lua_pushnil(state);
  lua_insert(state, -2);
  lua_pushcclosure(state, function, 2);
  lua_setfield(state, -2, name);
}

/// It runs in the guard's own frame, so its errors read as they would without one.
inline int call_guarded(lua_State* state) {
  return lua_tocfunction(state, lua_upvalueindex(2))(state);
}

}  // namespace joinery::commands::lua
