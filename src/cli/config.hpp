#pragma once

// The files that hold a server's settings. Each function throws `InputError`.

#include <optional>
#include <string>
#include <vector>

namespace joinery::cli {

/// A key of a TOML file, as the flag that it stands for would be given.
struct ConfigKey {
  std::string place;
  std::string key;
  std::vector<std::string> values;
};

/// An array gives a value for each element, and a table one "name=value" for each key.
std::vector<ConfigKey> read_config(const std::string& path);

struct ConfigChange {
  std::string key;
  std::string other_key;             ///< Under which the file may have it instead.
  std::optional<std::string> value;  ///< With none, the key is removed.
  bool is_number = false;
};

/// Changes just these keys' values, or adds the keys. The rest of the file stays as it was typed.
void change_config(const std::string& path, const std::vector<ConfigChange>& changes);

/// The one line that the file holds.
std::string read_secret(const std::string& path);

}  // namespace joinery::cli
