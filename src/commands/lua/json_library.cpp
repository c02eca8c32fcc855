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

// In the registry.
constexpr const char* kLibrary = "cjson";
constexpr const char* kIsConfigured = "cjson is configured";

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

// A setting's function is guarded too, to note that it has been used.
int configure(lua_State* state) {
  lua_pushboolean(state, 1);
  lua_setfield(state, LUA_REGISTRYINDEX, kIsConfigured);
  return call_guarded(state);
}

// Deeper than this, cjson's recursion could overflow the stack.
int configure_depth(lua_State* state) {
  if (lua_tonumber(state, 1) > kMaxNesting)
    luaL_argerror(state, 1, "expected integer between 1 and 1000");
  return configure(state);
}

// `encode` would write a null for each gap, however far the one element is.
int configure_sparse_arrays(lua_State* state) {
  constexpr int kMostRatio = 100;
  constexpr int kMostSafeSize = 10'000;
  if (lua_isnumber(state, 2) != 0 &&
      (lua_tonumber(state, 2) < 1 || lua_tonumber(state, 2) > kMostRatio))
    luaL_argerror(state, 2, "expected integer between 1 and 100");
  if (lua_tonumber(state, 3) > kMostSafeSize)
    luaL_argerror(state, 3, "expected integer between 0 and 10000");
  return configure(state);
}

// Fills the table on top from a new instance of cjson.
void fill_json(lua_State* state) {
  open_whole(state, luaopen_cjson);
  lua_getfield(state, -1, "encode_keep_buffer");
  lua_pushboolean(state, 0);
  lua_call(state, 1, 0);
  const auto take = [&](const char* name, lua_CFunction its_guard) {
    if (its_guard != nullptr) guard(state, name, its_guard);
    lua_getfield(state, -1, name);
    lua_setfield(state, -3, name);
  };
  for (const char* name : {"_NAME", "_VERSION", "null"}) take(name, nullptr);
  take("encode", encode);
  take("decode", decode);
  for (const char* name : {"decode_invalid_numbers", "encode_invalid_numbers", "encode_keep_buffer",
                           "encode_number_precision"})
    take(name, configure);
  for (const char* name : {"decode_max_depth", "encode_max_depth"}) take(name, configure_depth);
  take("encode_sparse_array", configure_sparse_arrays);
  lua_pop(state, 1);
}

}  // namespace

void open_json(lua_State* state) {
  lua_newtable(state);
  fill_json(state);
  lua_pushvalue(state, -1);
  lua_setfield(state, LUA_REGISTRYINDEX, kLibrary);
}

void reset_json(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, kIsConfigured);
  const bool is_configured = lua_toboolean(state, -1) != 0;
  lua_pop(state, 1);
  if (!is_configured) return;
  lua_getfield(state, LUA_REGISTRYINDEX, kLibrary);
  fill_json(state);
  lua_pushnil(state);
  lua_setfield(state, LUA_REGISTRYINDEX, kIsConfigured);
  lua_pop(state, 1);
}

}  // namespace joinery::commands::lua
