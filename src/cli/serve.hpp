#pragma once

#include "cli/commands.hpp"
#include "cli/settings.hpp"

namespace joinery::cli {

/// `joinery serve`.
class ServeCommand {
 public:
  explicit ServeCommand(CLI::App& program);
  ServeCommand(const ServeCommand&) = delete;
  ServeCommand& operator=(const ServeCommand&) = delete;

  [[nodiscard]] bool is_chosen() const;
  Exit run();

 private:
  CLI::App& app_;
  Flags flags_;
  std::multimap<std::string, const CLI::Option*> options_;  // By setting, under each of its names.
  bool wants_reference_ = false;
};

}  // namespace joinery::cli
