#pragma once

#include "commands/acl/users.hpp"
#include "server/configuration.hpp"
#include "server/node.hpp"

namespace joinery::server {

/// Changes a running node's options, users and certificates.
class LiveSettings {
 public:
  /// `configuration` may be null, and nothing can then change. `changed` is called after the
  /// options have. Throws `std::invalid_argument` if the users cannot be loaded, or leave the node
  /// open.
  LiveSettings(Options& options, Configuration* configuration, commands::Users& users,
               std::function<void()> changed);

  [[nodiscard]] commands::Fields values() const;

  // These throw `commands::Error`.
  void change(const commands::Fields& values);
  void rewrite();
  void load_users();
  void save_users();

  /// For SIGHUP. Each thing whose files cannot be used stays as it was, and is logged.
  void reload(Certificates& certificates);
  [[nodiscard]] bool has_reload_failed() const { return has_reload_failed_; }

 private:
  Configuration& configuration();
  void require_acl_file() const;
  void read_users();
  void adopt(Options options);

  Options& options_;
  Configuration* configuration_;
  commands::Users& users_;
  std::function<void()> changed_;
  bool is_default_in_file_ = false;
  bool has_reload_failed_ = false;
};

/// Fills in what depends on other options, and lowers `max_clients` to fit the limit on open files.
Options completed(Options options);

}  // namespace joinery::server
