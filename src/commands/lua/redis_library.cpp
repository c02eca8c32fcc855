// `redis`, through which a script reaches the server.

#include "commands/digests.hpp"
#include "commands/identity.hpp"
#include "commands/lua/caller.hpp"
#include "commands/lua/functions.hpp"
#include "commands/lua/libraries.hpp"
#include "commands/lua/values.hpp"
#include "commands/numbers.hpp"

#include <boost/container/small_vector.hpp>

#include <array>

namespace joinery::commands::lua {
namespace {

constexpr int kNotice = 2;
constexpr int kWarning = 3;
constexpr int kReplicateToAll = 3;

void require_or_raise(lua_State* state, bool holds, const char* otherwise) {
  if (holds) return;
  push_tagged(state, "err", otherwise);
  lua_error(state);
}

using Arguments = boost::container::small_vector<std::string_view, 16>;

// Returns the error reply, or nothing if they are the words of a command.
std::string_view read_arguments(lua_State* state, Arguments& words) {
  if (lua_gettop(state) == 0)
    return "-ERR Please specify at least one argument for this redis lib call\r\n";
  for (int at = 1; at <= lua_gettop(state); ++at) {
    if (lua_type(state, at) == LUA_TNUMBER) {  // Lua itself would keep only 14 digits.
      push(state, score_text(lua_tonumber(state, at)));
      lua_replace(state, at);
    }
    if (lua_type(state, at) != LUA_TSTRING)
      return "-ERR Lua redis lib command arguments must be strings or integers\r\n";
    words.push_back(text_at(state, at));
  }
  return "";
}

std::string_view reply_to_arguments(lua_State* state) {
  Arguments words;
  const std::string_view error = read_arguments(state, words);
  return error.empty() ? Caller::of(state).call({words.data(), words.size()}) : error;
}

int check_permission(lua_State* state) {
  Arguments words;
  if (std::string_view error = read_arguments(state, words); !error.empty()) {
    push_reply(state, error);
    return lua_error(state);
  }
  try {
    lua_pushboolean(state, Caller::of(state).may_call({words.data(), words.size()}) ? 1 : 0);
  } catch (const Error& error) {
    require_or_raise(state, false, error.what());
  }
  return 1;
}

template <bool Raises>
int call_command(lua_State* state) {
  std::string_view reply = reply_to_arguments(state);
  const bool has_failed = reply.starts_with('-');
  lua_settop(state, 0);
  push_reply(state, reply);
  return Raises && has_failed ? lua_error(state) : 1;
}

template <bool IsError>
int make_reply(lua_State* state) {
  if (lua_gettop(state) != 1 || lua_type(state, 1) != LUA_TSTRING) {
    push_tagged(state, "err", "ERR wrong number or type of arguments");
  } else if (IsError) {
    std::string text = lua_tostring(state, 1);
    if (text.starts_with('-')) text.erase(0, 1);
    text.erase(text.find_last_not_of("\r\n") + 1);
    push_tagged(state, "err", text.find(' ') == std::string::npos ? "ERR " + text : text);
  } else {
    push_tagged(state, "ok", text_at(state, 1));
  }
  return 1;
}

int hash_text(lua_State* state) {
  require_or_raise(state, lua_gettop(state) == 1, "ERR wrong number of arguments");
  push(state, sha1_of(text_at(state, 1)));
  return 1;
}

int write_log(lua_State* state) {
  require_or_raise(state, lua_gettop(state) >= 2,
                   "ERR redis.log() requires two arguments or more.");
  require_or_raise(state, lua_isnumber(state, 1) != 0,
                   "ERR First argument must be a number (log level).");
  const lua_Integer level = lua_tointeger(state, 1);
  require_or_raise(state, level >= 0 && level <= kWarning, "ERR Invalid debug level.");
  if (level < kNotice) return 0;
  std::string text;
  for (int at = 2; at <= lua_gettop(state); ++at) {
    text.append(at == 2 ? "" : " ").append(text_at(state, at).substr(0, Caller::kMaxLogLine));
  }
  Caller::of(state).log(level == kWarning, text);
  return 0;
}

int set_protocol(lua_State* state) {
  require_or_raise(state, lua_gettop(state) == 1, "ERR redis.setresp() requires one argument.");
  const lua_Integer version = lua_tointeger(state, 1);
  require_or_raise(state, version == 2 || version == 3, "ERR RESP version must be 2 or 3.");
  Caller::of(state).protocol() = static_cast<Protocol>(version);
  return 0;
}

// Scripts for older Redises ask for what is always so here.
int replicate_effects(lua_State* state) {
  lua_pushboolean(state, 1);
  return 1;
}

int set_replication(lua_State* state) {
  require_or_raise(state, lua_gettop(state) == 1, "ERR redis.set_repl() requires two arguments.");
  const lua_Integer targets = lua_tointeger(state, 1);
  require_or_raise(
      state, targets >= 0 && targets <= kReplicateToAll,
      "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  require_or_raise(state, targets == kReplicateToAll,
                   "ERR Joinery replicates every write, so only redis.REPL_ALL can be set");
  return 0;
}

}  // namespace

void open_redis(lua_State* state) {
  static constexpr auto kFunctions = std::to_array<luaL_Reg>({
      {"acl_check_cmd", check_permission},
      {"call", call_command<true>},
      {"error_reply", make_reply<true>},
      {"log", write_log},
      {"pcall", call_command<false>},
      {"register_function", register_function},
      {"replicate_commands", replicate_effects},
      {"set_repl", set_replication},
      {"setresp", set_protocol},
      {"sha1hex", hash_text},
      {"status_reply", make_reply<false>},
      {},
  });
  lua_newtable(state);
  luaL_register(state, nullptr, kFunctions.data());
  for (const auto& [name, value] : {std::pair{"LOG_DEBUG", 0},
                                    {"LOG_VERBOSE", 1},
                                    {"LOG_NOTICE", kNotice},
                                    {"LOG_WARNING", kWarning},
                                    {"REPL_NONE", 0},
                                    {"REPL_AOF", 1},
                                    {"REPL_SLAVE", 2},
                                    {"REPL_REPLICA", 2},
                                    {"REPL_ALL", kReplicateToAll},
                                    {"REDIS_VERSION_NUM", kRedisVersionNumber}}) {
    lua_pushinteger(state, value);
    lua_setfield(state, -2, name);
  }
  push(state, kRedisVersion);
  lua_setfield(state, -2, "REDIS_VERSION");
}

}  // namespace joinery::commands::lua
