#pragma once

// What reference.txt says of each command.

#include <string>
#include <string_view>
#include <vector>

namespace joinery::commands {

/// As `COMMAND DOCS` describes one.
struct Argument {
  std::string name;
  std::string type;
  std::string token;  ///< A keyword before it, or all that it is.
  bool is_optional = false;
  bool is_repeated = false;
  std::vector<Argument> parts;
};

struct Reference {
  std::string summary;
  std::vector<Argument> arguments;
  std::vector<std::string> tips;
};

/// Every command has one.
const Reference& reference_for(std::string_view command);

}  // namespace joinery::commands
