// `bit`, which is Lua BitOp.

#include "commands/lua/libraries.hpp"

#include <algorithm>

extern "C" {
#include <lua-bitop.h>
}

namespace joinery::commands::lua {
namespace {

// BitOp negates the number of digits, and writes past its buffer for the least integer.
int to_hex(lua_State* state) {
  if (lua_isnumber(state, 2) != 0) {
    lua_pushnumber(state, std::clamp(lua_tonumber(state, 2), -8.0, 8.0));
    lua_replace(state, 2);
  }
  return call_guarded(state);
}

}  // namespace

void open_bit(lua_State* state) {
  open_whole(state, luaopen_bit);
  guard(state, "tohex", to_hex);
}

}  // namespace joinery::commands::lua
