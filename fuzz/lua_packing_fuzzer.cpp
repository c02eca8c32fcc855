// Any bytes get an error from `cmsgpack.unpack`, or give values that can be packed and unpacked
// again. They are also tried as a format and data for `struct`.

#include "commands/lua/globals.hpp"
#include "commands/lua/interpreter.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace lua = joinery::commands::lua;
  static lua::Interpreter interpreter;
  [[maybe_unused]] static const bool kIsReady = (interpreter.protect(lua::install_globals), true);

  interpreter.protect([&](lua_State* state) {
    lua::Interpreter::compile(state, R"(
        local input = ...
        local is_read, first = pcall(cmsgpack.unpack, input)
        if is_read then pcall(cmsgpack.unpack, cmsgpack.pack(first)) end
        pcall(struct.unpack, input, input)
        pcall(struct.pack, input, 1, input, -2^70, 0/0))",
                              "fuzzer");
    lua::push(state, {reinterpret_cast<const char*>(data), size});
    lua_call(state, 1, 0);
  });
  return 0;
}
