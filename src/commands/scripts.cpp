#include "commands/scripts.hpp"

#include "commands/command.hpp"
#include "commands/lua/globals.hpp"
#include "commands/lua/interpreter.hpp"
#include "commands/lua/libraries.hpp"
#include "commands/lua/script_cache.hpp"
#include "commands/lua/values.hpp"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

namespace joinery::commands {
namespace {

using Clock = std::chrono::steady_clock;
using lua::Caller;

constexpr std::chrono::milliseconds kBusyInterval{5};
constexpr std::size_t kMaxErrorText = 65'536;

// A command cannot be stopped once it has begun. So one may write only what a slow machine could
// write within the script's time.
std::size_t max_write_within(std::chrono::milliseconds time) {
  constexpr std::size_t kBytesPerMillisecond = 32'768;
  constexpr std::size_t kAlwaysAllowed = std::size_t{16} << 20U;
  return std::max(kAlwaysAllowed, static_cast<std::size_t>(time.count()) * kBytesPerMillisecond);
}

Error error_in_script(std::string_view text, std::string_view sha, std::string_view line) {
  return Error(fmt::format("{} script: {}, on {}.", text.substr(0, kMaxErrorText), sha,
                           line.substr(0, kMaxErrorText)));
}

// Handles a script's error, while its stack is still there. It leaves {text, place}.
int locate_error(lua_State* state) {
  lua_createtable(state, 2, 0);
  if (lua_istable(state, 1)) {
    if (lua::push_field(state, 1, "err") != LUA_TSTRING) lua::push(state, "ERR unknown error");
  } else {
    lua_pushfstring(state, "ERR %s",
                    lua_isstring(state, 1) != 0 ? lua_tostring(state, 1) : luaL_typename(state, 1));
  }
  lua_rawseti(state, 2, 1);
  const std::string line = lua::current_line(state);
  lua::push(state, line.empty() ? "=[C]:-1" : line);
  lua_rawseti(state, 2, 2);
  lua_settop(state, 2);
  return 1;
}

void call_script(lua_State* state, const lua::Script& script) {
  lua_pushcfunction(state, locate_error);
  lua_rawgeti(state, LUA_REGISTRYINDEX, script.function);
  const int status = lua_pcall(state, 0, 1, -2);
  if (status == 0) return;
  if (status == LUA_ERRMEM) throw lua::Interpreter::out_of_memory();
  require(status == LUA_ERRRUN, "ERR the script's calls are nested too deep");
  lua_rawgeti(state, -1, 1);
  lua_rawgeti(state, -2, 2);
  throw error_in_script(lua::text_at(state, -2), script.sha, lua::text_at(state, -1));
}

ScriptRights rights_of(const lua::Script& script, const Call& call, bool is_read_only) {
  if (!script.declared) return {.may_write = !is_read_only};
  if (!script.declared->may_write) return *script.declared;
  require(!is_read_only, "ERR Can not execute a script with write flag using *_ro command.");
  if (const auto refusal =
          call.host.refusal(script.declared->may_pass_max_memory ? kWrites : kGrows))
    throw Error(*refusal);
  return *script.declared;
}

}  // namespace

struct Scripts::Lua {
  Lua() { interpreter.protect(lua::install_globals); }

  lua::Interpreter interpreter;
  lua::ScriptCache cache;
};

// One use of the interpreter, within the limit on time.
class Scripts::Run {
 public:
  Run(Scripts& scripts, Host& host) : scripts_(scripts), host_(host) {}

  void perform(absl::FunctionRef<void(lua_State*)> task) {
    if (allowance_.ended_by) throw Error(*allowance_.ended_by);
    lua::Interpreter& interpreter = scripts_.lua_->interpreter;
    interpreter.must_stop = [this] { return must_stop(); };
    interpreter.stopped_at.clear();
    scripts_.running_ = this;
    const absl::Cleanup finish = [&] {
      scripts_.running_ = nullptr;
      interpreter.must_stop = nullptr;
      // A view that a script has filled stays large when it is emptied.
      if (interpreter.tidy(lua::reset_globals) > lua::Interpreter::kMaxMemory / 2) scripts_.flush();
    };
    try {
      interpreter.protect(task);
    } catch (const Error&) {
      if (!allowance_.ended_by) throw;
      if (interpreter.stopped_at.empty()) throw Error(*allowance_.ended_by);
      throw error_in_script(*allowance_.ended_by, sha, interpreter.stopped_at);
    }
  }

  void kill() {
    require(!caller || !caller->has_written(),
            "UNKILLABLE Sorry the script already executed write commands against the dataset. It "
            "is stopped at --max-script-millis.");
    allowance_.ended_by = "ERR Script killed by user with SCRIPT KILL...";
  }

  std::optional<Caller> caller;
  std::string_view sha;

 private:
  bool must_stop() {
    const Clock::time_point now = Clock::now();
    if (allowance_.ended_by || now < next_look_) return allowance_.ended_by.has_value();
    next_look_ = now + kBusyInterval;
    if (now - allowance_.began < scripts_.max_time_) {
      if (!host_.answer_while_busy())
        allowance_.ended_by = "ERR the script was stopped, because the server is shutting down";
    } else {
      allowance_.ended_by =
          fmt::format("ERR the script was stopped after {} ms, the --max-script-millis{}",
                      scripts_.max_time_.count(),
                      caller && caller->has_written() ? "; what it had written stays" : "");
      host_.log(true, allowance_.ended_by->substr(4));
    }
    return allowance_.ended_by.has_value();
  }

  Scripts& scripts_;
  Host& host_;
  Allowance own_{Clock::now()};
  Allowance& allowance_ = scripts_.shared_ ? *scripts_.shared_ : own_;
  Clock::time_point next_look_ = allowance_.began + scripts_.max_time_ / 2;
};

Scripts::Scripts() : lua_(std::make_unique<Lua>()) {}

Scripts::~Scripts() = default;

void Scripts::run(const Call& call, const Request& request) {
  Run run(*this, call.host);
  run.perform([&](lua_State* state) {
    const lua::Script* script = request.is_by_sha
                                    ? lua_->cache.find(lower_case(call[1]))
                                    : &lua_->cache.add(state, call[1], /*is_loaded=*/false);
    if (script == nullptr) throw Error(kNoSuchScript);
    Caller& caller = run.caller.emplace(call, rights_of(*script, call, request.is_read_only),
                                        max_write_within(max_time_));
    run.sha = script->sha;
    caller.attach(state);
    lua::set_arguments(state, request.keys, request.arguments);
    lua::seed_random(state, static_cast<std::uint32_t>(call.keyspace.random()()));
    call_script(state, *script);
    lua::reply_with_value(state, call.reply, caller.protocol());
  });
}

void Scripts::run_together(absl::FunctionRef<void()> steps) {
  shared_ = Allowance{Clock::now()};
  const absl::Cleanup finish = [&] { shared_.reset(); };
  steps();
}

std::string Scripts::load(Host& host, std::string_view source, bool is_lasting) {
  std::string sha;
  Run(*this, host).perform([&](lua_State* state) {
    sha = lua_->cache.add(state, source, is_lasting).sha;
  });
  return sha;
}

const std::string* Scripts::source_of(std::string_view sha) {
  const lua::Script* script = lua_->cache.find(lower_case(sha));
  return script == nullptr ? nullptr : &script->source;
}

void Scripts::flush() { lua_ = std::make_unique<Lua>(); }

std::size_t Scripts::size() const { return lua_->cache.size(); }

std::size_t Scripts::bytes() const { return lua_->interpreter.allocated(); }

void Scripts::kill() {
  if (running_ == nullptr) throw Error("NOTBUSY No scripts in execution right now.");
  running_->kill();
}

}  // namespace joinery::commands
