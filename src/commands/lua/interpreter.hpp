#pragma once

#include "commands/error.hpp"
#include "commands/lua/api.hpp"

#include <absl/functional/function_ref.h>

#include <functional>
#include <memory>
#include <vector>

namespace joinery::commands::lua {

/// A Lua state whose memory is bounded, and which can always be stopped.
class Interpreter {
 public:
  static constexpr std::size_t kMaxMemory = std::size_t{256} << 20U;

  Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  static Interpreter& of(lua_State* state);

  /// The only way to use the state. What `task` throws comes out here, and a Lua error as `Error`.
  void protect(absl::FunctionRef<void(lua_State*)> task);

  /// Asked often while Lua runs. Once it says so, the code unwinds past every `pcall`.
  std::function<bool()> must_stop;

  /// The `current_line` at which it first said so.
  std::string stopped_at;

  /// Asks `must_stop`. Any loop in C++ that a script can make long has to call this.
  static void check_time(lua_State* state);

  /// Compiles source text, and never bytecode. It pushes the function, or else the error.
  static bool compile(lua_State* state, std::string_view source, const char* name);

  /// For a C library that would leak if an allocation failed. The limit is applied afterwards.
  static int without_memory_limit(lua_State* state, lua_CFunction function);

  /// The bytes that it holds now.
  [[nodiscard]] std::size_t used() const { return used_; }

  /// All that it has ever allocated, in bytes.
  [[nodiscard]] std::size_t allocated() const { return allocated_; }

  /// Runs `task` whatever memory is left, and collects garbage if there may be much, which Lua does
  /// only while it runs. Returns how many bytes are in use.
  std::size_t tidy(absl::FunctionRef<void(lua_State*)> task);

  /// Frees a place in the registry, at the next `tidy`.
  void release(int place) { released_.push_back(place); }

  static Error out_of_memory();

 private:
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);

  std::size_t used_ = 0;
  std::size_t allocated_ = 0;
  std::size_t used_when_tidy_ = 0;
  bool is_limited_ = true;
  std::vector<int> released_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state_;
};

}  // namespace joinery::commands::lua
