#pragma once

#include "keyspace/homes/archive.hpp"
#include "storage/worker.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace joinery::server {

/// Where a node saves its copy of a home's keys before it drops them, as a backup. `NAME.backup`
/// holds writes that a forced take-over has lost, and stays. `NAME.spare` goes once the node has
/// the new home's copy.
class LostFolder {
 public:
  LostFolder(std::filesystem::path path, std::string clock_mode)
      : path_(std::move(path)), clock_mode_(std::move(clock_mode)) {}

  /// Null if it is there already. A failure is logged.
  std::unique_ptr<keyspace::Archive> archive(const std::string& name, bool is_loss);
  void discard_spares();

  /// How many backups are there now.
  [[nodiscard]] std::size_t losses() const;

 private:
  class File;

  storage::Worker& worker();

  std::filesystem::path path_;
  std::string clock_mode_;
  std::optional<storage::Worker> worker_;
};

}  // namespace joinery::server
