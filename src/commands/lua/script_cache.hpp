#pragma once

#include "commands/lua/api.hpp"
#include "commands/lua/caller.hpp"

#include <list>
#include <unordered_map>

namespace joinery::commands::lua {

/// A compiled script.
struct Script {
  std::string sha;
  int function;                          ///< Its place in Lua's registry.
  std::optional<ScriptRights> declared;  ///< By a first line that begins with `#!`.
  std::size_t bytes;
  std::string source;  ///< For a home that lacks it.
  bool was_loaded = false;
};

/// The scripts by their SHA-1. When it is full, the one that was used longest ago goes, and those
/// that only `EVAL` has named go before any from `SCRIPT LOAD`.
class ScriptCache {
 public:
  /// Null if it is not there.
  const Script* find(const std::string& sha);

  /// Compiles it unless it is there. Throws `Error`.
  const Script& add(lua_State* state, std::string_view source, bool is_loaded);

  [[nodiscard]] std::size_t size() const { return by_sha_.size(); }

 private:
  using Scripts = std::list<Script>;

  void make_room(lua_State* state, std::size_t bytes);
  Scripts& list_of(const Script& script) { return script.was_loaded ? loaded_ : evaluated_; }

  // The last used is last.
  Scripts evaluated_;
  Scripts loaded_;
  std::unordered_map<std::string, Scripts::iterator> by_sha_;
  std::size_t bytes_ = 0;
};

}  // namespace joinery::commands::lua
