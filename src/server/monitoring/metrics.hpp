#pragma once

#include "commands/shards.hpp"
#include "server/clients/clients.hpp"
#include "server/live_settings.hpp"
#include "server/peers/peers.hpp"

namespace joinery::server {

/// The node's metrics, in Prometheus's text format.
std::string metrics_text(Node& node, const Clients& clients, const Traffic& traffic,
                         const LiveSettings& settings, commands::Shards* shards);

/// Why clients should not be sent to this node now.
std::optional<std::string> unreadiness(Node& node);

}  // namespace joinery::server
