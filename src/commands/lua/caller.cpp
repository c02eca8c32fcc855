#include "commands/lua/caller.hpp"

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

const Command& Caller::admitted(Words words) const {
  const Command& command = command_in_script(words);
  require((command.traits & kNeverInScripts) == 0,
          "ERR This Redis command is not allowed from script");
  require(rights_.may_write || (command.traits & (kWrites | kHasEffect)) == 0,
          "ERR Write commands are not allowed from read-only scripts.");
  if ((command.traits & kWrites) == 0) return command;
  require(script_.keyspace.batch().size() - written_before_ <= kMaxWritten,
          "ERR the script has already written 256 MiB");
  // A script that has begun to write is not left half done for want of memory.
  const bool may_grow = has_written_ || rights_.may_pass_max_memory;
  if (const auto refusal = script_.host.refusal(may_grow ? kWrites : command.traits))
    throw Error(*refusal);
  return command;
}

std::string_view Caller::call(Words words) {
  reply_.clear();
  Reply reply(reply_, session_.protocol, Interpreter::kMaxMemory);
  Call inner{script_.keyspace,     script_.host, session_, reply, words,
             /*may_wait=*/false,   max_write_,
             /*is_in_script=*/true};
  try {
    const Command& command = admitted(words);
    has_written_ |= (command.traits & kWrites) != 0;
    run_step(command, inner);
  } catch (const Error& error) {
    reply.error(error.what());
  }
  return reply_;
}

void Caller::log(bool is_warning, std::string_view text) {
  if (lines_logged_ == kMaxLogLines) return;
  ++lines_logged_;
  script_.host.log(is_warning, "a script says: " + std::string(text.substr(0, kMaxLogLine)));
}

}  // namespace joinery::commands::lua
