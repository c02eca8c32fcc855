#include "commands/lua/values.hpp"

#include "commands/error.hpp"
#include "commands/lua/interpreter.hpp"
#include "commands/numbers.hpp"

namespace joinery::commands::lua {
namespace {

constexpr int kMaxReplyDepth = 1000;

// Replaces the value on top with a table that has it under the tag.
void tag_value(lua_State* state, const char* tag) {
  lua_createtable(state, 0, 1);
  lua_insert(state, -2);
  lua_setfield(state, -2, tag);
}

void push_elements(lua_State* state, char type, int count, std::string_view& reply) {
  lua_createtable(state, type == '*' ? count : 0, 0);
  for (int place = 1; place <= count; ++place) {
    type == '*' ? lua_pushinteger(state, place) : push_reply(state, reply);
    type == '~' ? lua_pushboolean(state, 1) : push_reply(state, reply);
    lua_rawset(state, -3);
  }
  if (type != '*') tag_value(state, type == '%' ? "map" : "set");
}

void push_verbatim(lua_State* state, std::string_view text) {
  push_tagged(state, "format", text.substr(0, 3));
  push(state, text.substr(4));
  lua_setfield(state, -2, "string");
  tag_value(state, "verbatim_string");
}

class ValueWriter {
 public:
  ValueWriter(lua_State* state, Reply& reply, Protocol protocol)
      : state_(state), reply_(reply), protocol_(protocol) {}

  void write(int depth) {
    require(depth <= kMaxReplyDepth && lua_checkstack(state_, 4) != 0,
            "ERR the script's reply is nested more than 1000 deep");
    reply_.require_room(0);
    Interpreter::check_time(state_);
    const int type = lua_type(state_, -1);
    if (type == LUA_TSTRING) {
      reply_.bulk(text_at(state_, -1));
    } else if (type == LUA_TNUMBER) {
      const double number = lua_tonumber(state_, -1);
      reply_.integer(number >= -0x1p63 && number < 0x1p63 ? static_cast<std::int64_t>(number)
                                                          : INT64_MIN);
    } else if (type == LUA_TBOOLEAN) {
      write_boolean(lua_toboolean(state_, -1) != 0);
    } else if (type != LUA_TTABLE) {
      reply_.null();
    } else if (write_tagged(depth)) {
      lua_pop(state_, 1);
    } else {
      write_array(depth);
    }
    lua_pop(state_, 1);
  }

 private:
  void write_boolean(bool value) {
    if (protocol_ == Protocol::resp3) {
      reply_.boolean(value);
    } else {
      value ? reply_.integer(1) : reply_.null();
    }
  }

  // Leaves the field on top if it is of that type.
  bool has(const char* field, int type) {
    if (push_field(state_, -1, field) == type) return true;
    lua_pop(state_, 1);
    return false;
  }

  bool write_tagged(int depth) {
    if (has("err", LUA_TSTRING)) {
      reply_.error(lua_tostring(state_, -1));
    } else if (has("ok", LUA_TSTRING)) {
      reply_.status(lua_tostring(state_, -1));
    } else if (has("double", LUA_TNUMBER)) {
      reply_.score(lua_tonumber(state_, -1));
    } else if (has("big_number", LUA_TSTRING)) {
      reply_.big_number(text_at(state_, -1));
    } else if (has("verbatim_string", LUA_TTABLE)) {
      write_verbatim();
    } else if (has("map", LUA_TTABLE)) {
      write_entries(depth, true);
    } else if (has("set", LUA_TTABLE)) {
      write_entries(depth, false);
    } else {
      return false;
    }
    return true;
  }

  void write_verbatim() {
    push_field(state_, -1, "format");
    push_field(state_, -2, "string");
    reply_.verbatim(text_at(state_, -1), text_at(state_, -2));
    lua_pop(state_, 2);
  }

  void write_entries(int depth, bool has_values) {
    std::size_t count = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) ++count;
    has_values ? reply_.map(count) : reply_.set(count);
    for (lua_pushnil(state_); lua_next(state_, -2) != 0;) {
      lua_pushvalue(state_, -2);
      write(depth + 1);
      has_values ? write(depth + 1) : lua_pop(state_, 1);
    }
  }

  // It ends at the first nil.
  void write_array(int depth) {
    int count = 0;
    for (lua_rawgeti(state_, -1, 1); !lua_isnil(state_, -1); lua_rawgeti(state_, -1, ++count + 1))
      lua_pop(state_, 1);
    lua_pop(state_, 1);
    reply_.array(static_cast<std::size_t>(count));
    for (int place = 1; place <= count; ++place) {
      lua_rawgeti(state_, -1, place);
      write(depth + 1);
    }
  }

  lua_State* state_;
  Reply& reply_;
  Protocol protocol_;
};

}  // namespace

void push_tagged(lua_State* state, const char* tag, std::string_view text) {
  push(state, text);
  tag_value(state, tag);
}

void push_reply(lua_State* state, std::string_view& reply) {
  luaL_checkstack(state, 4, "reply");
  const char type = reply.front();
  const std::string_view line = reply.substr(1, reply.find('\r') - 1);
  reply.remove_prefix(line.size() + 3);
  const std::int64_t number = to_integer(line).value_or(0);
  if (type == '+' || type == '-') {
    push_tagged(state, type == '+' ? "ok" : "err", line);
  } else if (type == ':') {
    lua_pushnumber(state, static_cast<double>(number));
  } else if (type == ',') {
    lua_pushnumber(state, to_score(line).value_or(0));
    tag_value(state, "double");
  } else if (type == '_') {
    lua_pushnil(state);
  } else if (number < 0) {
    lua_pushboolean(state, 0);
  } else if (type == '$' || type == '=') {
    const std::string_view bytes = reply.substr(0, static_cast<std::size_t>(number));
    reply.remove_prefix(bytes.size() + 2);
    type == '$' ? push(state, bytes) : push_verbatim(state, bytes);
  } else {
    push_elements(state, type, static_cast<int>(number), reply);
  }
}

void reply_with_value(lua_State* state, Reply& reply, Protocol protocol) {
  ValueWriter(state, reply, protocol).write(1);
}

}  // namespace joinery::commands::lua
