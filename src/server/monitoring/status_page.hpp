#pragma once

#include "commands/host.hpp"
#include "server/monitoring/advice.hpp"

namespace joinery::server {

Status status_from(const std::vector<commands::Section>& info,
                   const std::vector<commands::Facts>& peers,
                   const std::vector<commands::Facts>& homes);

/// HTML that needs nothing else, runs no script, and loads itself again every few seconds.
std::string status_page(Status status);

}  // namespace joinery::server
