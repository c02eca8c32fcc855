#pragma once

#include "commands/host.hpp"
#include "server/options.hpp"

#include <functional>

namespace joinery::server {

/// Where a running node's options come from. Each function throws a `std::exception` that says what
/// is wrong, and has then changed nothing.
class Configuration {
 public:
  /// Puts new options into effect. It may refuse them by throwing.
  using Adopt = std::function<void(const Options&)>;

  virtual ~Configuration() = default;

  /// Under each name that a setting has, less the secrets.
  [[nodiscard]] virtual commands::Fields values(const Options& in_effect) const = 0;

  /// For `CONFIG SET` and `CONFIG REWRITE`. What they throw is a `commands::Error`.
  virtual void change(const commands::Fields& values, const Adopt& adopt) = 0;
  virtual void rewrite() = 0;

  virtual void reload_secrets(const Adopt& adopt) = 0;

  virtual std::string read_acl_file() = 0;
  virtual void write_acl_file(std::string_view text) = 0;
};

}  // namespace joinery::server
