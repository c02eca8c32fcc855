#pragma once

#include "cli/commands.hpp"
#include "server/options.hpp"

#include <set>

namespace CLI {
class App;
}

namespace joinery::cli {

/// `joinery serve`. A setting comes from its flag, or else the environment, or else `--config`.
class ServeCommand {
 public:
  explicit ServeCommand(CLI::App& program);
  ServeCommand(const ServeCommand&) = delete;
  ServeCommand& operator=(const ServeCommand&) = delete;

  [[nodiscard]] bool is_chosen() const;
  Exit run();

 private:
  void add_node_flags();
  void add_client_flags();
  void add_cluster_flags();
  void add_nats_flags();
  void add_etcd_flags();
  void read_etcd();
  void apply_config();
  void add_member(const std::string& flag, const std::string& name, const std::string& address);
  void read_peers();
  void read_members();

  CLI::App& app_;
  server::Options options_;
  std::string config_;
  std::string password_file_;
  std::string peer_secret_file_;
  std::string etcd_password_file_;
  std::vector<std::string> peers_;
  std::vector<std::string> members_;
  std::set<std::string> listed_;
};

}  // namespace joinery::cli
