#include "commands/scripts.hpp"

#include "commands/command.hpp"
#include "commands/lua/functions.hpp"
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
constexpr std::size_t kMaxLibraryBytes = std::size_t{32} << 20U;

// A command cannot be stopped once it has begun. So one may write only what a slow machine could
// write within the script's time.
std::size_t max_write_within(std::chrono::milliseconds time) {
  constexpr std::size_t kBytesPerMillisecond = 32'768;
  constexpr std::size_t kAlwaysAllowed = std::size_t{16} << 20U;
  return std::max(kAlwaysAllowed, static_cast<std::size_t>(time.count()) * kBytesPerMillisecond);
}

Error error_in_script(std::string_view text, std::string_view name, std::string_view line) {
  return Error(fmt::format("{} script: {}, on {}.", text.substr(0, kMaxErrorText), name,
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

// The function and its arguments are on top, above `locate_error`.
void call_script(lua_State* state, int arguments, std::string_view name) {
  const int status = lua_pcall(state, arguments, 1, -2 - arguments);
  if (status == 0) return;
  if (status == LUA_ERRMEM) throw lua::Interpreter::out_of_memory();
  require(status == LUA_ERRRUN, "ERR the script's calls are nested too deep");
  lua_rawgeti(state, -1, 1);
  lua_rawgeti(state, -2, 2);
  throw error_in_script(lua::text_at(state, -2), name, lua::text_at(state, -1));
}

ScriptRights rights_of(std::optional<ScriptRights> declared, const Call& call, bool is_read_only) {
  if (!declared) return {.may_write = !is_read_only};
  if (!declared->may_write) return *declared;
  require(!is_read_only, "ERR Can not execute a script with write flag using *_ro command.");
  if (const auto refusal = call.host.refusal(declared->may_pass_max_memory ? kWrites : kGrows))
    throw Error(*refusal);
  return *declared;
}

}  // namespace

struct Scripts::Lua {
  Lua() { interpreter.protect(lua::install_globals); }

  lua::Interpreter interpreter;
  lua::ScriptCache cache;

  Libraries libraries;
  std::unordered_map<std::string, const Library*> by_function;  // In lower case.
  std::optional<std::uint64_t> compiled_at;                     // By the system database's changes.
};

// One use of the interpreter, within the limit on time.
class Scripts::Run {
 public:
  /// One that `is_apart` has its own time, even in a transaction.
  Run(Scripts& scripts, Host& host, bool is_apart = false)
      : scripts_(scripts), host_(host), is_apart_(is_apart) {}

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
      throw error_in_script(*allowance_.ended_by, name, interpreter.stopped_at);
    }
  }

  void kill() {
    require(!caller || !caller->has_written(),
            "UNKILLABLE Sorry the script already executed write commands against the dataset. It "
            "is stopped at --max-script-millis.");
    allowance_.ended_by = "ERR Script killed by user with SCRIPT KILL...";
  }

  // Lua's `redis` acts for this client from now on.
  Caller& attach(lua_State* state, const Call& call, ScriptRights rights) {
    caller.emplace(call, rights, max_write_within(scripts_.max_time_)).attach(state);
    lua::seed_random(state, static_cast<std::uint32_t>(call.keyspace.random()()));
    return *caller;
  }

  Library compile(lua_State* state, const Call& call, std::string_view code) {
    attach(state, call, {.may_call = false});
    return lua::compile_library(state, code);
  }

  [[nodiscard]] std::chrono::milliseconds time() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - allowance_.began);
  }

  std::optional<Caller> caller;
  std::string name;  // A script's SHA-1, or a function's name.
  Words function_call;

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
  bool is_apart_;
  Allowance own_{Clock::now()};
  Allowance& allowance_ = scripts_.shared_ && !is_apart_ ? *scripts_.shared_ : own_;
  Clock::time_point next_look_ = allowance_.began + scripts_.max_time_ / 2;
};

Scripts::Scripts() : lua_(std::make_unique<Lua>()) {}

Scripts::~Scripts() = default;

Scripts::Request Scripts::Request::of(const Call& call, bool is_read_only, const char* bad_count) {
  const std::int64_t count = call.integer(2, bad_count);
  const Words rest = call.words.subspan(3);
  require(count <= std::ssize(rest), "ERR Number of keys can't be greater than number of args");
  require(count >= 0, "ERR Number of keys can't be negative");
  const auto keys = static_cast<std::size_t>(count);
  return {is_read_only, rest.first(keys), rest.subspan(keys)};
}

void Scripts::run(const Call& call, const Request& request, bool is_by_sha) {
  Run run(*this, call.host);
  run.perform([&](lua_State* state) {
    const lua::Script* script = is_by_sha ? lua_->cache.find(lower_case(call[1]))
                                          : &lua_->cache.add(state, call[1], /*is_loaded=*/false);
    if (script == nullptr) throw Error(kNoSuchScript);
    Caller& caller =
        run.attach(state, call, rights_of(script->declared, call, request.is_read_only));
    run.name = script->sha;
    lua::set_arguments(state, request.keys, request.arguments);
    lua_pushcfunction(state, locate_error);
    lua_rawgeti(state, LUA_REGISTRYINDEX, script->function);
    call_script(state, 0, run.name);
    lua::reply_with_value(state, call.reply, caller.protocol());
  });
}

void Scripts::call_function(const Call& call, const Request& request) {
  Run run(*this, call.host);
  run.perform([&](lua_State* state) {
    const Library& library = *lua_->by_function.at(lower_case(call[1]));
    const auto& [name, function] = *library.functions.find(std::string(call[1]));
    Caller& caller =
        run.attach(state, call, rights_of(function.rights, call, request.is_read_only));
    run.name = name;
    run.function_call = call.words;
    lua_rawgeti(state, LUA_REGISTRYINDEX, *library.table);
    lua_pushcfunction(state, locate_error);
    lua_rawgeti(state, -2, function.number);
    lua::push_words(state, request.keys);
    lua::push_words(state, request.arguments);
    call_script(state, 2, name);
    lua::reply_with_value(state, call.reply, caller.protocol());
  });
}

bool Scripts::has_function(const Call& call, std::string_view name) {
  libraries(call);
  return lua_->by_function.contains(lower_case(name));
}

const Libraries& Scripts::libraries(const Call& call) {
  if (running_ == nullptr && lua_->compiled_at != call.keyspace.events().system_changes())
    compile_stored_libraries(call);
  return lua_->libraries;
}

// One that fails here, though it did not where it was loaded, has no functions until the next
// change. If two sites have given one name to functions of two libraries, the first library by name
// has it.
void Scripts::compile_stored_libraries(const Call& call) {
  std::map<std::string, std::string> stored;
  const Key key = call.keyspace.key(keyspace::kSystemDatabase, keyspace::kLibrariesKey);
  key.elements(Kind::hash).for_each([&](Element library) {
    stored.emplace(library.name(), library.text().view());
  });

  lua_->by_function.clear();
  std::erase_if(lua_->libraries, [&](const auto& library) {
    return !library.second.table || !stored.contains(library.first) ||
           stored.at(library.first) != library.second.code;
  });
  for (const auto& entry : stored) {
    if (lua_->libraries.contains(entry.first)) continue;
    try {
      Run run(*this, call.host, /*is_apart=*/true);
      run.perform([&](lua_State* state) {
        lua_->libraries[entry.first] = run.compile(state, call, entry.second);
      });
    } catch (const Error& error) {
      call.host.log(true, fmt::format("the library {} fails here: {}", entry.first, error.what()));
      lua_->libraries[entry.first] = {entry.first, entry.second};
    }
  }
  for (const auto& [name, library] : lua_->libraries) {
    for (const auto& function : library.functions)
      lua_->by_function.emplace(lower_case(function.first), &library);
  }
  lua_->compiled_at = call.keyspace.events().system_changes();
}

void Scripts::check_libraries(const Call& call, Words codes,
                              absl::FunctionRef<bool(const std::string&)> stays) {
  std::set<std::string, Library::NameOrder> taken;
  std::size_t bytes = 0;
  for (const auto& [name, library] : libraries(call)) {
    if (!stays(name)) continue;
    bytes += library.code.size();
    for (const auto& function : library.functions) taken.insert(function.first);
  }
  for (const std::string_view code : codes) bytes += code.size();
  require(bytes <= kMaxLibraryBytes, "ERR the libraries can have at most 32 MiB together");
  Run run(*this, call.host);
  run.perform([&](lua_State* state) {
    for (const std::string_view code : codes) {
      const Library library = run.compile(state, call, code);
      for (const auto& function : library.functions) {
        if (!taken.insert(function.first).second)
          throw Error(fmt::format("ERR Function {} already exists", function.first));
      }
    }
  });
}

std::optional<Scripts::Running> Scripts::running_function() const {
  if (running_ == nullptr || running_->function_call.empty()) return std::nullopt;
  return Running{running_->function_call, running_->time()};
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

std::size_t Scripts::bytes() const { return lua_->interpreter.used(); }

void Scripts::kill() {
  if (running_ == nullptr) throw Error("NOTBUSY No scripts in execution right now.");
  running_->kill();
}

}  // namespace joinery::commands
