#include "commands/lua/functions.hpp"

#include "commands/lua/interpreter.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxLibraryCode = std::size_t{4} << 20U;
constexpr std::size_t kMaxLibraryWord = 1024;
constexpr std::size_t kMaxFunctions = 10'000;

bool is_library_word(std::string_view name) {
  return !name.empty() && name.size() <= kMaxLibraryWord &&
         std::ranges::all_of(name, [](char letter) {
           return absl::ascii_isalnum(static_cast<unsigned char>(letter)) || letter == '_';
         });
}

constexpr const char* kBadLibraryWord =
    "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least "
    "one character long";

}  // namespace

std::string Library::name_in(std::string_view code) {
  require(code.size() <= kMaxLibraryCode, "ERR a library can have at most 4 MiB");
  require(code.starts_with("#!"), "ERR Missing library metadata");
  require(code.find('\n') <= 2 * kMaxLibraryWord, "ERR Invalid library metadata");
  const std::vector<std::string> words = absl::StrSplit(
      std::string(code.substr(0, code.find('\n'))), absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
  std::optional<std::string> name;
  for (const std::string& word : std::span(words).subspan(1)) {
    if (!lower_case(word).starts_with("name="))
      throw Error("ERR Invalid metadata value given: " + word);
    require(!name, "ERR Invalid metadata value, name argument was given multiple times");
    name = word.substr(5);
  }
  if (!name) throw Error("ERR Library name was not given");
  require(is_library_word(*name), kBadLibraryWord);
  if (lower_case(words[0]) != "#!lua")
    throw Error(fmt::format("ERR Engine '{}' not found", words[0].substr(2)));
  return *name;
}

namespace lua {
namespace {

constexpr const char* kLoading = "loading";  // In the registry: the library, while its code runs.

struct Registration {
  std::optional<std::string> name;
  Library::Function function;
  int callback = 0;  // On the stack.
};

void read_flags(lua_State* state, Library::Function& function) {
  require(lua_istable(state, -1),
          "ERR flags argument to redis.register_function must be a table representing function "
          "flags");
  for (int at = 1; lua_rawgeti(state, -1, at), !lua_isnil(state, -1); ++at) {
    const std::string flag = lower_case(text_at(state, -1));
    require(apply_flag(flag, function.rights), "ERR unknown flag given");
    if (std::ranges::count(function.flags, flag) == 0) function.flags.push_back(flag);
    lua_pop(state, 1);
  }
  lua_pop(state, 1);
}

Registration read_named_arguments(lua_State* state) {
  require(lua_istable(state, 1),
          "ERR calling redis.register_function with a single argument is only applicable to Lua "
          "table (representing named arguments).");
  Registration given;
  lua_pushnil(state);  // The place for the callback.
  for (lua_pushnil(state); lua_next(state, 1) != 0; lua_pop(state, 1)) {
    const std::string key =
        lua_type(state, -2) == LUA_TSTRING ? lower_case(text_at(state, -2)) : "";
    if (key == "function_name") {
      require(lua_isstring(state, -1) != 0,
              "ERR function_name argument given to redis.register_function must be a string");
      given.name = text_at(state, -1);
    } else if (key == "description") {
      require(lua_isstring(state, -1) != 0,
              "ERR description argument given to redis.register_function must be a string");
      given.function.description = text_at(state, -1);
    } else if (key == "callback") {
      require(lua_isfunction(state, -1),
              "ERR callback argument given to redis.register_function must be a function");
      lua_pushvalue(state, -1);
      lua_replace(state, given.callback = 2);
    } else {
      require(key == "flags", "ERR unknown argument given to redis.register_function");
      read_flags(state, given.function);
    }
  }
  require(given.name.has_value(), "ERR redis.register_function must get a function name argument");
  require(given.callback != 0, "ERR redis.register_function must get a callback argument");
  return given;
}

Registration read_registration(lua_State* state) {
  if (lua_gettop(state) == 1) return read_named_arguments(state);
  require(lua_gettop(state) == 2, "ERR wrong number of arguments to redis.register_function");
  require(lua_isstring(state, 1) != 0,
          "ERR first argument to redis.register_function must be a string");
  require(lua_isfunction(state, 2),
          "ERR second argument to redis.register_function must be a function");
  return {.name = std::string(text_at(state, 1)), .callback = 2};
}

void add_function(lua_State* state, Library& library) {
  Registration given = read_registration(state);
  const std::string name = given.name.value_or("");
  require(is_library_word(name), kBadLibraryWord);
  require(!library.functions.contains(name), "ERR Function already exists in the library");
  require(library.functions.size() < kMaxFunctions,
          "ERR a library can have at most 10000 functions");
  given.function.number = static_cast<int>(library.functions.size()) + 1;
  lua_rawgeti(state, LUA_REGISTRYINDEX, *library.table);
  lua_pushvalue(state, given.callback);
  lua_rawseti(state, -2, given.function.number);
  library.functions.emplace(name, std::move(given.function));
}

void set_loading(lua_State* state, Library* library) {
  lua_pushlightuserdata(state, library);
  lua_setfield(state, LUA_REGISTRYINDEX, kLoading);
}

std::shared_ptr<const int> new_table(lua_State* state) {
  lua_newtable(state);
  return {new int(luaL_ref(state, LUA_REGISTRYINDEX)),
          [&interpreter = Interpreter::of(state)](const int* place) {
            interpreter.release(*place);
            delete place;
          }};
}

}  // namespace

int register_function(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, kLoading);
  auto* library = static_cast<Library*>(lua_touserdata(state, -1));
  lua_pop(state, 1);
  try {
    if (library == nullptr)
      throw Error("ERR redis.register_function can only be called on FUNCTION LOAD command");
    add_function(state, *library);
    return 0;
  } catch (const Error& error) {
    push(state, error.what());
  }
  return lua_error(state);
}

Library compile_library(lua_State* state, std::string_view code) {
  Library library{Library::name_in(code), std::string(code), {}, new_table(state)};
  if (!Interpreter::compile(state, code.substr(code.find('\n')), "@user_function"))
    throw Error(fmt::format("ERR Error compiling function: {}", text_at(state, -1)));
  set_loading(state, &library);
  const absl::Cleanup finish = [&] { set_loading(state, nullptr); };
  if (lua_pcall(state, 0, 0, 0) != 0) {
    if (lua_istable(state, -1)) push_field(state, -1, "err");
    const std::string_view cause = text_at(state, -1).substr(0, kMaxLibraryWord);
    throw Error(fmt::format("ERR Error registering functions: {}{}",
                            cause.starts_with("ERR ") ? "" : "ERR ", cause));
  }
  require(!library.functions.empty(), "ERR No functions registered");
  return library;
}

}  // namespace lua
}  // namespace joinery::commands
