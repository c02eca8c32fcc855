// Lua's `string`, with the functions that take patterns moved on to `Matcher`.

#include "commands/lua/interpreter.hpp"
#include "commands/lua/libraries.hpp"
#include "commands/lua/matcher.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace joinery::commands::lua {
namespace {

struct Span {
  std::size_t begin;
  std::size_t end;
};

// The first two arguments: a text, and a pattern that may be anchored.
struct Search {
  explicit Search(lua_State* state, bool may_anchor = true)
      : text(text_argument(state, 1)),
        is_anchored(text_argument(state, 2).starts_with('^') && may_anchor),
        matcher(state, text, text_at(state, 2).substr(is_anchored ? 1 : 0)) {}

  std::optional<Span> from(std::size_t begin) {
    for (; begin <= text.size(); ++begin) {
      if (const auto end = matcher.match_at(begin)) return Span{begin, *end};
      if (is_anchored) break;
    }
    return std::nullopt;
  }

  std::string_view text;
  bool is_anchored;
  Matcher matcher;
};

std::size_t start_argument(lua_State* state, std::string_view text) {
  const lua_Integer given = luaL_optinteger(state, 3, 1);
  return static_cast<std::size_t>(std::clamp<lua_Integer>(
      given < 0 ? given + std::ssize(text) : given - 1, 0, std::ssize(text)));
}

int push_span(lua_State* state, std::optional<Span> span) {
  if (!span) {
    lua_pushnil(state);
    return 1;
  }
  lua_pushnumber(state, static_cast<double>(span->begin + 1));
  lua_pushnumber(state, static_cast<double>(span->end));
  return 2;
}

int find(lua_State* state) {
  Search search(state);
  const std::string_view text = search.text;
  const std::string_view pattern = text_at(state, 2);
  const std::size_t start = start_argument(state, text);
  if (lua_toboolean(state, 4) != 0 ||
      std::strpbrk(lua_tostring(state, 2), "^$*+?.([%-") == nullptr) {
    // Unlike `std::string_view::find`, it takes linear time.
    const auto* found = static_cast<const char*>(
        memmem(text.begin() + start, text.size() - start, pattern.begin(), pattern.size()));
    if (found == nullptr) return push_span(state, std::nullopt);
    const auto begin = static_cast<std::size_t>(found - text.begin());
    return push_span(state, Span{begin, begin + pattern.size()});
  }
  const std::optional<Span> span = search.from(start);
  const int pushed = push_span(state, span);
  return pushed + (span && search.matcher.has_captures() ? search.matcher.push_captures() : 0);
}

int match(lua_State* state) {
  Search search(state);
  return search.from(start_argument(state, search.text)) ? search.matcher.push_captures()
                                                         : push_span(state, std::nullopt);
}

// Its upvalues are the text, the pattern and where to go on.
int next_match(lua_State* state) {
  lua_settop(state, 0);
  for (const int upvalue : {1, 2}) lua_pushvalue(state, lua_upvalueindex(upvalue));
  Search search(state, /*may_anchor=*/false);
  const std::optional<Span> span =
      search.from(static_cast<std::size_t>(lua_tointeger(state, lua_upvalueindex(3))));
  if (!span) return 0;
  lua_pushnumber(state, static_cast<double>(std::max(span->end, span->begin + 1)));
  lua_replace(state, lua_upvalueindex(3));
  return search.matcher.push_captures();
}

int each_match(lua_State* state) {
  for (const int argument : {1, 2}) luaL_checkstring(state, argument);
  lua_settop(state, 2);
  lua_pushnumber(state, 0);
  lua_pushcclosure(state, next_match, 3);
  return 1;
}

void add(luaL_Buffer& out, std::string_view text) {
  luaL_addlstring(&out, text.data(), text.size());
}

void add_filled_in(luaL_Buffer& out, std::string_view form, const Matcher& matcher,
                   std::string_view matched) {
  for (std::size_t at = 0; at < form.size(); ++at) {
    const bool is_escape = form[at] == '%';
    if (is_escape) ++at;
    const char c = at < form.size() ? form[at] : '\0';
    if (!is_escape || c < '0' || c > '9') {
      add(out, {&c, 1});
    } else if (c == '0') {
      add(out, matched);
    } else {
      matcher.push_capture(static_cast<std::size_t>(c - '1'));
      luaL_addvalue(&out);
    }
  }
}

// The third argument of `gsub` is a form to fill in, a table to look in, or a function to call.
void add_replacement(lua_State* state, luaL_Buffer& out, const Matcher& matcher,
                     std::string_view matched) {
  Interpreter::check_time(state);
  if (lua_isstring(state, 3) != 0) {
    add_filled_in(out, text_at(state, 3), matcher, matched);
    return;
  }
  if (lua_istable(state, 3)) {
    matcher.push_capture(0);
    lua_gettable(state, 3);
  } else {
    lua_pushvalue(state, 3);
    lua_call(state, matcher.push_captures(), 1);
  }
  if (lua_toboolean(state, -1) == 0) {
    lua_pop(state, 1);
    add(out, matched);
    return;
  }
  if (lua_isstring(state, -1) == 0)
    luaL_error(state, "invalid replacement value (a %s)", luaL_typename(state, -1));
  luaL_addvalue(&out);
}

int substitute(lua_State* state) {
  Search search(state);
  const lua_Integer most =
      std::min<lua_Integer>(luaL_optinteger(state, 4, INT_MAX), search.is_anchored ? 1 : INT_MAX);
  if (lua_isstring(state, 3) == 0 && !lua_istable(state, 3) && !lua_isfunction(state, 3))
    luaL_argerror(state, 3, "string/function/table expected");
  luaL_Buffer out;
  luaL_buffinit(state, &out);
  std::size_t copied = 0;
  lua_Integer count = 0;
  for (std::size_t start = 0; count < most; ++count) {
    const std::optional<Span> span = search.from(start);
    if (!span) break;
    add(out, search.text.substr(copied, span->begin - copied));
    add_replacement(state, out, search.matcher,
                    search.text.substr(span->begin, span->end - span->begin));
    copied = span->end;
    start = std::max(span->end, span->begin + 1);
  }
  add(out, search.text.substr(copied));
  luaL_pushresult(&out);
  lua_pushinteger(state, count);
  return 2;
}

// Lua would spend seconds on repeating nothing.
int repeat(lua_State* state) {
  const bool is_empty = text_argument(state, 1).empty();
  luaL_checkinteger(state, 2);
  if (!is_empty) return call_guarded(state);
  push(state, "");
  return 1;
}

}  // namespace

void open_string(lua_State* state) {
  static constexpr auto kReplaced = std::to_array<luaL_Reg>({{"find", find},
                                                             {"gfind", each_match},
                                                             {"gmatch", each_match},
                                                             {"gsub", substitute},
                                                             {"match", match},
                                                             {}});
  open_whole(state, luaopen_string);
  luaL_register(state, nullptr, kReplaced.data());
  guard(state, "rep", repeat);
  lua_pushnil(state);
  lua_setfield(state, -2, "dump");
}

}  // namespace joinery::commands::lua
