#include "commands/lua/interpreter.hpp"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <cstdlib>
#include <utility>

namespace joinery::commands::lua {
namespace {

constexpr int kInstructionsPerCheck = 200;
constexpr std::size_t kSourcePerCheck = 1024;
constexpr std::size_t kToleratedGarbage = std::size_t{8} << 20U;

struct Stopped : std::exception {};

}  // namespace

Interpreter::Interpreter() : state_(lua_newstate(allocate, this), lua_close) {
  // On each return too, since one call into a library can take as long as many instructions.
  lua_sethook(
      state_.get(), [](lua_State* state, lua_Debug*) { check_time(state); },
      LUA_MASKCOUNT | LUA_MASKRET, kInstructionsPerCheck);
}

Interpreter& Interpreter::of(lua_State* state) {
  void* self = nullptr;
  lua_getallocf(state, &self);
  return *static_cast<Interpreter*>(self);
}

void* Interpreter::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  Interpreter& owner = *static_cast<Interpreter*>(self);
  const std::size_t growth = size - std::min(size, old_size);
  if (owner.is_limited_ && growth > kMaxMemory - std::min(kMaxMemory, owner.used_)) return nullptr;
  void* moved = nullptr;
  if (size == 0) {
    std::free(block);
  } else if (moved = std::realloc(block, size); moved == nullptr) {
    return nullptr;
  }
  owner.used_ += size - old_size;
  owner.allocated_ += growth;
  return moved;
}

void Interpreter::protect(absl::FunctionRef<void(lua_State*)> task) {
  struct Job {
    absl::FunctionRef<void(lua_State*)> task;
    std::exception_ptr failure;
  } job{task};
  const auto enter = [](lua_State* state) {
    Job& given = *static_cast<Job*>(lua_touserdata(state, 1));
    lua_settop(state, 0);
    try {
      given.task(state);
    } catch (const std::runtime_error&) {
      given.failure = std::current_exception();
    }
    return 0;
  };
  const int status = lua_cpcall(state_.get(), enter, &job);
  const absl::Cleanup clear = [&] { lua_settop(state_.get(), 0); };
  if (job.failure) std::rethrow_exception(job.failure);
  if (status == LUA_ERRMEM) throw out_of_memory();
  if (status != 0) throw Error(fmt::format("ERR {}", text_at(state_.get(), -1)));
}

// A Lua error would not do: inside a hook, it runs `xpcall`'s handler with hooks off.
void Interpreter::check_time(lua_State* state) {
  Interpreter& self = of(state);
  if (!self.must_stop || !self.must_stop()) return;
  if (self.stopped_at.empty()) self.stopped_at = current_line(state);
  lua_pushnil(state);  // A coroutine takes what is just above its stack for the error.
  lua_pop(state, 1);
  throw Stopped();
}

bool Interpreter::compile(lua_State* state, std::string_view source, const char* name) {
  struct Reader {
    std::string_view next;
    std::string_view rest;
  } reader{" ", source};  // Lua tells bytecode by its first byte.
  const auto read = [](lua_State* reading, void* data, std::size_t* size) {
    check_time(reading);
    auto& [next, rest] = *static_cast<Reader*>(data);
    const std::string_view piece = std::exchange(next, rest.substr(0, kSourcePerCheck));
    rest.remove_prefix(next.size());
    *size = piece.size();
    return piece.data();
  };
  return lua_load(state, read, &reader, name) == 0;
}

int Interpreter::without_memory_limit(lua_State* state, lua_CFunction function) {
  Interpreter& self = of(state);
  const auto require_room = [&] {
    if (self.used_ > kMaxMemory) luaL_error(state, "not enough memory");
  };
  require_room();
  self.is_limited_ = false;
  const absl::Cleanup restore = [&] { self.is_limited_ = true; };
  const int results = function(state);
  require_room();
  return results;
}

std::size_t Interpreter::tidy(absl::FunctionRef<void(lua_State*)> task) {
  is_limited_ = false;
  protect([&](lua_State* state) {
    task(state);
    for (const int place : std::exchange(released_, {}))
      luaL_unref(state, LUA_REGISTRYINDEX, place);
    if (used_ < used_when_tidy_ + kToleratedGarbage) return;
    lua_gc(state, LUA_GCCOLLECT, 0);
    used_when_tidy_ = used_;
  });
  is_limited_ = true;
  return used_;
}

Error Interpreter::out_of_memory() {
  return Error(fmt::format("ERR the script needs more than {} MiB of memory", kMaxMemory >> 20U));
}

}  // namespace joinery::commands::lua
