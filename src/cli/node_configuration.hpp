#pragma once

#include "cli/node_options.hpp"
#include "server/configuration.hpp"

namespace joinery::cli {

/// A running node's settings, and the files that they came from.
class NodeConfiguration final : public server::Configuration {
 public:
  /// As for `resolved`.
  NodeConfiguration(Flags flags, Names given);

  [[nodiscard]] const server::Options& options() const { return current_.options; }

  [[nodiscard]] const Flags& flags() const { return current_; }

  [[nodiscard]] commands::Fields values(const server::Options& in_effect) const override;
  void change(const commands::Fields& values, const Adopt& adopt) override;
  void rewrite() override;
  void reload_secrets(const Adopt& adopt) override;
  std::string read_acl_file() override;
  void write_acl_file(std::string_view text) override;

 private:
  Flags command_line_;
  Names given_;
  Flags current_;
  std::string password_in_files_;  // As last read. `CONFIG SET` overrides it until it changes.
  Names changed_;                  // By `CONFIG SET`, since the last rewrite.
};

}  // namespace joinery::cli
