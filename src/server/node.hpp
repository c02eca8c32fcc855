#pragma once

#include "commands/monitoring/command_log.hpp"
#include "commands/scripts.hpp"
#include "engine/engine.hpp"
#include "server/folder_disk.hpp"
#include "server/net/certificates.hpp"

namespace joinery::server {

/// As `INFO` gives it.
std::string run_text(replication::RunId run);

/// The engine with a real disk, real clocks and a log, and what the commands share.
class Node final : public engine::Engine {
 public:
  Node(const Options& options, FolderDisk& disk);

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const storage::Storage& storage() const { return disk_.storage(); }
  [[nodiscard]] const LostFolder& lost() const { return disk_.lost(); }

  /// A script or a load is only interrupted, so that clients get some answer. Meanwhile the time
  /// stands still, and nothing may change the keys or seal the open batch.
  void set_busy(bool is_busy) { is_busy_ = is_busy; }
  [[nodiscard]] bool is_busy() const { return is_busy_; }

  void read_clocks();

  /// Unlike the keyspace's time, it goes on during a command.
  [[nodiscard]] keyspace::Nanoseconds wall_time() const;

  /// Does a little of the background work. Returns whether there is more to do at once.
  bool step();
  void write_notices();

  /// The error for a command with these traits, if such cannot run now.
  std::optional<std::string> refusal_of(unsigned traits);

  /// After the options have changed.
  void take_options();

  /// The bytes that have come from clients, and gone to them.
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_sent = 0;

  Certificates& certificates() { return certificates_; }
  commands::CommandLog& command_log() { return command_log_; }
  commands::Scripts& scripts() { return scripts_; }

 private:
  const Options& options_;
  const FolderDisk& disk_;
  bool is_busy_ = false;
  commands::CommandLog command_log_;
  commands::Scripts scripts_;
  Certificates certificates_;
};

}  // namespace joinery::server
