#include "commands/lua/caller.hpp"

#include "commands/acl/user.hpp"
#include "commands/dispatch.hpp"
#include "commands/lua/interpreter.hpp"
#include "commands/table.hpp"

namespace joinery::commands::lua {
namespace {

constexpr const char* kCaller = "caller";  // In the registry.
constexpr std::size_t kMaxWritten = std::size_t{256} << 20U;
constexpr int kMaxLogLines = 1000;

const Command& command_in_script(Words words) try {
  return command_for(words);
} catch (const UnknownCommand&) {
  throw Error("ERR Unknown Redis command called from script");
} catch (const WrongArity&) {
  throw Error("ERR Wrong number of args calling Redis command from script");
}

}  // namespace

void Caller::attach(lua_State* state) {
  lua_pushlightuserdata(state, this);
  lua_setfield(state, LUA_REGISTRYINDEX, kCaller);
}

Caller& Caller::of(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, kCaller);
  auto* caller = static_cast<Caller*>(lua_touserdata(state, -1));
  lua_pop(state, 1);
  return *caller;
}

const Command& Caller::admitted(const Call& call) const {
  const Command& command = command_in_script(call.words);
  ScriptRights rights = rights_;
  rights.may_pass_max_memory |= has_written_;  // It is not left half done for want of memory.
  admit_in_script(command, call, rights);
  require(!command.has(kWrites) || script_.keyspace.batch().size() - written_before_ <= kMaxWritten,
          "ERR the script has already written 256 MiB");
  return command;
}

std::string_view Caller::call(Words words) {
  reply_.clear();
  Reply reply(reply_, session_.protocol, Interpreter::kMaxMemory);
  Call inner{script_.keyspace,     script_.host, session_, reply, words,
             /*may_wait=*/false,   max_write_,
             /*is_in_script=*/true};
  try {
    const Command& command = admitted(inner);
    has_written_ |= (command.traits & kWrites) != 0;
    run_step(command, inner);
  } catch (const Error& error) {
    reply.error(error.what());
  }
  return reply_;
}

bool Caller::may_call(Words words) const {
  const Command* command = find_command(words);
  if (command == nullptr) throw Error("ERR Invalid command passed to redis.acl_check_cmd()");
  require(command->takes(words.size()), "ERR Wrong number of args for redis.acl_check_cmd()");
  return !session_.user->check(*command, words);
}

void Caller::log(bool is_warning, std::string_view text) {
  if (lines_logged_ == kMaxLogLines) return;
  ++lines_logged_;
  script_.host.log(is_warning, "a script says: " + std::string(text.substr(0, kMaxLogLine)));
}

}  // namespace joinery::commands::lua
