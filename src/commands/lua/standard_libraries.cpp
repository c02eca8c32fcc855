// Lua's base, `table` and `math` libraries, less what reaches outside a script or outlasts it.

#include "commands/lua/interpreter.hpp"
#include "commands/lua/libraries.hpp"

#include <array>
#include <cmath>
#include <cstdlib>

namespace joinery::commands::lua {
namespace {

// As in Redis, an error from `redis.call` is caught as its text.
int call_protected(lua_State* state) {
  const int results = call_guarded(state);
  if (lua_toboolean(state, 1) != 0 || !lua_istable(state, 2)) return results;
  push_field(state, 2, "err") == LUA_TSTRING ? lua_replace(state, 2) : lua_pop(state, 1);
  return results;
}

int load_string(lua_State* state) {
  const std::string_view source = text_argument(state, 1);
  if (Interpreter::compile(state, source, luaL_optstring(state, 2, lua_tostring(state, 1))))
    return 1;
  lua_pushnil(state);
  lua_insert(state, -2);
  return 2;
}

int collect_garbage(lua_State* state) {
  static constexpr auto kHarmless =
      std::to_array<const char*>({"collect", "count", "step", nullptr});
  luaL_checkoption(state, 1, "collect", kHarmless.data());
  return call_guarded(state);
}

// Lua's own count of the results can overflow.
int unpack_table(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  const std::int64_t first = luaL_optint(state, 2, 1);
  const std::int64_t last = luaL_optint(state, 3, static_cast<int>(lua_objlen(state, 1)));
  if (last - first >= LUAI_MAXCSTACK) luaL_error(state, "too many results to unpack");
  return call_guarded(state);
}

// Each comparison is then a call, on whose return the time is checked.
int sort_table(lua_State* state) {
  if (lua_isnoneornil(state, 2)) {
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_settop(state, 1);
    lua_pushcfunction(state, [](lua_State* comparing) {
      lua_pushboolean(comparing, lua_lessthan(comparing, 1, 2));
      return 1;
    });
  }
  return call_guarded(state);
}

// Lua would move every element between the place and the end, whether it is there or not.
int shift_table(lua_State* state, bool has_place) {
  constexpr lua_Integer kMostElements = Interpreter::kMaxMemory / 16;
  luaL_checktype(state, 1, LUA_TTABLE);
  if (has_place &&
      static_cast<lua_Integer>(lua_objlen(state, 1)) - luaL_checkint(state, 2) > kMostElements) {
    luaL_argerror(state, 2, "position out of bounds");
  }
  return call_guarded(state);
}

// `math.random` has the generator of `lrand48`, as in Redis, with a state of its own.
using Generator = std::array<unsigned short, 3>;
constexpr const char* kGenerator = "generator";

Generator& generator_of(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, kGenerator);
  auto* generator = static_cast<Generator*>(lua_touserdata(state, -1));
  lua_pop(state, 1);
  return *generator;
}

int random_number(lua_State* state) {
  const int count = lua_gettop(state);
  double number = static_cast<double>(nrand48(generator_of(state).data()) % INT32_MAX) / INT32_MAX;
  if (count > 2) luaL_error(state, "wrong number of arguments");
  if (count > 0) {
    const double least = count == 2 ? luaL_checkint(state, 1) : 1;
    const double most = luaL_checkint(state, count);
    if (least > most) luaL_argerror(state, count, "interval is empty");
    number = least + std::floor(number * (most - least + 1));
  }
  lua_pushnumber(state, number);
  return 1;
}

}  // namespace

void open_base(lua_State* state) {
  open_whole(state, luaopen_base);
  keep_only(state,
            {"_VERSION",     "assert", "collectgarbage", "coroutine",    "error",    "gcinfo",
             "getmetatable", "ipairs", "next",           "pairs",        "pcall",    "rawequal",
             "rawget",       "rawset", "select",         "setmetatable", "tonumber", "tostring",
             "type",         "unpack", "xpcall"});
  guard(state, "collectgarbage", collect_garbage);
  guard(state, "pcall", call_protected);
  guard(state, "unpack", unpack_table);
  lua_pushcfunction(state, load_string);
  lua_setfield(state, -2, "loadstring");
}

void open_table(lua_State* state) {
  open_whole(state, luaopen_table);
  guard(state, "sort", sort_table);
  guard(state, "insert",
        [](lua_State* called) { return shift_table(called, lua_gettop(called) == 3); });
  guard(state, "remove",
        [](lua_State* called) { return shift_table(called, !lua_isnoneornil(called, 2)); });
}

void open_math(lua_State* state) {
  static constexpr auto kReplaced = std::to_array<luaL_Reg>(
      {{"random", random_number},
       {"randomseed",
        [](lua_State* called) {
          seed_random(called, static_cast<std::uint32_t>(luaL_checkint(called, 1)));
          return 0;
        }},
       {}});
  lua_newuserdata(state, sizeof(Generator));
  lua_setfield(state, LUA_REGISTRYINDEX, kGenerator);
  open_whole(state, luaopen_math);
  luaL_register(state, nullptr, kReplaced.data());
}

void seed_random(lua_State* state, std::uint32_t seed) {
  generator_of(state) = {0x330E, static_cast<std::uint16_t>(seed),
                         static_cast<std::uint16_t>(seed >> 16U)};
}

}  // namespace joinery::commands::lua
