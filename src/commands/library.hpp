#pragma once

#include "commands/admission.hpp"

namespace joinery::commands {

/// What a script's or a function's flag does. Returns false if there is no such flag.
inline bool apply_flag(std::string_view flag, ScriptRights& rights) {
  if (flag == "no-writes") rights.may_write = false;
  if (flag == "allow-oom") rights.may_pass_max_memory = true;
  return flag == "no-writes" || flag == "allow-oom" || flag == "allow-stale" ||
         flag == "no-cluster" || flag == "allow-cross-slot-keys";
}

/// What `FUNCTION LOAD` makes of some code.
struct Library {
  struct Function {
    std::optional<std::string> description;
    std::vector<std::string> flags;
    ScriptRights rights;
    int number = 0;  ///< Its place in the library's table.
  };

  /// In Redis a function's name is the same in any case.
  struct NameOrder {
    bool operator()(const std::string& one, const std::string& other) const {
      return lower_case(one) < lower_case(other);
    }
  };

  std::string name;
  std::string code;
  std::map<std::string, Function, NameOrder> functions;
  std::shared_ptr<const int> table;  ///< Its place in Lua's registry, until the last copy goes.

  /// From its first line. Throws `Error`.
  static std::string name_in(std::string_view code);
};

using Libraries = std::map<std::string, Library, std::less<>>;

}  // namespace joinery::commands
