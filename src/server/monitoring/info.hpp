#pragma once

#include "commands/host.hpp"
#include "commands/pubsub/channels.hpp"
#include "server/clients/clients.hpp"
#include "server/peers/peers.hpp"

namespace joinery::server {

/// Of this process.
std::uint64_t resident_bytes();

/// What `INFO` tells. Names that Redis has mean what they do there.
class Info {
 public:
  Info(Node& node, const Clients& clients, const commands::Channels& channels,
       const Traffic& traffic)
      : node_(node), clients_(clients), channels_(channels), traffic_(traffic) {}

  std::vector<commands::Section> sections();

 private:
  commands::Fields server();
  commands::Fields totals();
  commands::Fields memory();
  commands::Fields persistence();
  commands::Fields databases();
  commands::Fields crdt();
  commands::Fields homes();

  Node& node_;
  const Clients& clients_;
  const commands::Channels& channels_;
  const Traffic& traffic_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace joinery::server
