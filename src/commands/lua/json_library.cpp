// `cjson`. Its buffers are outside Lua's memory, so the size of its work is checked beforehand.

#include "commands/lua/interpreter.hpp"
#include "commands/lua/libraries.hpp"

extern "C" {
#include <lua-cjson.h>
}

namespace joinery::commands::lua {
namespace {

constexpr std::size_t kMaxJson = std::size_t{16} << 20U;
constexpr int kMaxNesting = 1000;  // As in cjson itself.

void require_json_size(lua_State* state, std::size_t size) {
  if (size > kMaxJson)
    luaL_error(state, "JSON of more than %d MiB", static_cast<int>(kMaxJson >> 20U));
}

// Adds the least that the value can take. One table may be reached along very many paths.
void measure(lua_State* state, int at, int depth, std::size_t& size) {
  size += 1 + (lua_type(state, at) == LUA_TSTRING ? lua_objlen(state, at) : 0);
  require_json_size(state, size);
  if (!lua_istable(state, at)) return;
  if (depth > kMaxNesting) luaL_error(state, "Cannot serialise, excessive nesting (%d)", depth);
  luaL_checkstack(state, 3, "JSON");
  for (lua_pushnil(state); lua_next(state, at) != 0; lua_pop(state, 1)) {
    size += 1 + (lua_type(state, -2) == LUA_TSTRING ? lua_objlen(state, -2) : 0);
    measure(state, lua_gettop(state), depth + 1, size);
  }
}

int encode(lua_State* state) {
  std::size_t size = 0;
  measure(state, 1, 1, size);
  return Interpreter::without_memory_limit(state, call_guarded);
}

int decode(lua_State* state) {
  require_json_size(state, text_at(state, 1).size());
  return Interpreter::without_memory_limit(state, call_guarded);
}

}  // namespace

// Its settings are left out, since they would last.
void open_json(lua_State* state) {
  open_whole(state, luaopen_cjson);
  lua_getfield(state, -1, "encode_keep_buffer");
  lua_pushboolean(state, 0);
  lua_call(state, 1, 0);

  keep_only(state, {"decode", "encode", "null"});
  guard(state, "encode", encode);
  guard(state, "decode", decode);
}

}  // namespace joinery::commands::lua
