#include "commands/lua/globals.hpp"

#include "commands/lua/libraries.hpp"

namespace joinery::commands::lua {
namespace {

// In the registry.
constexpr const char* kGlobals = "globals";
constexpr const char* kViews = "views";

int refuse_assignment(lua_State* state) {
  return luaL_error(state, "Attempt to modify a readonly table");
}

int refuse_unknown_global(lua_State* state) {
  return luaL_error(state, "Script attempted to access nonexistent global variable '%s'",
                    lua_isstring(state, 2) != 0 ? lua_tostring(state, 2) : luaL_typename(state, 2));
}

void replace_with_view(lua_State* state) {
  lua_newtable(state);
  lua_newtable(state);
  lua_pushvalue(state, -3);
  lua_setfield(state, -2, "__index");
  lua_pushcfunction(state, refuse_assignment);
  lua_setfield(state, -2, "__newindex");
  lua_pushboolean(state, 0);
  lua_setfield(state, -2, "__metatable");
  lua_setmetatable(state, -2);
  lua_replace(state, -2);

  lua_getfield(state, LUA_REGISTRYINDEX, kViews);
  lua_pushvalue(state, -2);
  luaL_ref(state, -2);
  lua_pop(state, 1);
}

// The metatable of strings leads to the library itself, so `getmetatable` gives a view in its
// place.
void hide_string_metatable(lua_State* state, int globals) {
  push(state, "");
  lua_getmetatable(state, -1);
  lua_newtable(state);
  lua_getfield(state, globals, "string");
  lua_setfield(state, -2, "__index");
  replace_with_view(state);
  lua_setfield(state, -2, "__metatable");
  lua_pop(state, 2);
}

void empty_table(lua_State* state) {
  for (lua_pushnil(state); lua_next(state, -2) != 0;) {
    lua_pop(state, 1);
    lua_pushvalue(state, -1);
    lua_pushnil(state);
    lua_rawset(state, -4);
  }
}

}  // namespace

void push_words(lua_State* state, Words words) {
  lua_createtable(state, static_cast<int>(words.size()), 0);
  for (int place = 0; const std::string_view word : words) {
    push(state, word);
    lua_rawseti(state, -2, ++place);
  }
}

void install_globals(lua_State* state) {
  lua_newtable(state);
  lua_setfield(state, LUA_REGISTRYINDEX, kViews);
  open_base(state);
  const auto add = [&](const char* name, void (*open)(lua_State*)) {
    open(state);
    replace_with_view(state);
    lua_setfield(state, -2, name);
  };
  add("bit", open_bit);
  add("cjson", open_json);
  add("cmsgpack", open_msgpack);
  add("coroutine", [](lua_State* same) { lua_getfield(same, -1, "coroutine"); });
  add("math", open_math);
  add("redis", open_redis);
  add("string", open_string);
  hide_string_metatable(state, lua_gettop(state));
  add("struct", open_struct);
  add("table", open_table);
  add("_G", [](lua_State* same) { lua_pushvalue(same, -1); });

  lua_newtable(state);
  lua_pushcfunction(state, refuse_unknown_global);
  lua_setfield(state, -2, "__index");
  lua_setmetatable(state, -2);
  lua_getfield(state, -1, "_G");
  lua_replace(state, LUA_GLOBALSINDEX);
  lua_setfield(state, LUA_REGISTRYINDEX, kGlobals);
}

void set_arguments(lua_State* state, Words keys, Words arguments) {
  lua_getfield(state, LUA_REGISTRYINDEX, kGlobals);
  push_words(state, keys);
  lua_setfield(state, -2, "KEYS");
  push_words(state, arguments);
  lua_setfield(state, -2, "ARGV");
  lua_pop(state, 1);
}

void reset_globals(lua_State* state) {
  reset_json(state);
  lua_getfield(state, LUA_REGISTRYINDEX, kViews);
  for (auto left = static_cast<int>(lua_objlen(state, -1)); left > 0; --left) {
    lua_rawgeti(state, -1, left);
    empty_table(state);
    lua_pop(state, 1);
  }
  lua_getfield(state, LUA_REGISTRYINDEX, kGlobals);
  for (const char* name : {"KEYS", "ARGV"}) {
    lua_pushboolean(state, 0);
    lua_setfield(state, -2, name);
  }
  lua_pop(state, 2);
}

}  // namespace joinery::commands::lua
