#pragma once

// What is wrong with a cluster and what to do, for `joinery status` and the status page.

#include "server/monitoring/status.hpp"

namespace joinery::server {

struct Advice {
  explicit Advice(Status status);

  std::vector<std::string> on_members;
  std::vector<std::string> on_lag;  ///< Which waiting may mend.
  std::vector<std::string> on_homes;
};

}  // namespace joinery::server
