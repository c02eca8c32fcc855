#pragma once

// The files that hold a server's settings. Each function throws `InputError`.

#include <string>
#include <vector>

namespace joinery::cli {

/// A key of a TOML file, as the flag that it stands for would be given.
struct Setting {
  std::string place;
  std::string key;
  std::vector<std::string> values;
};

/// An array gives a value for each element, and a table one "name=value" for each key.
std::vector<Setting> read_config(const std::string& path);

/// The one line that the file holds.
std::string read_secret(const std::string& path);

}  // namespace joinery::cli
