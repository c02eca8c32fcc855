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
  Info(Node& node, commands::Host& host, const Clients& clients, const Traffic& traffic)
      : node_(node), host_(host), clients_(clients), traffic_(traffic) {}

  /// For the rates, and the peak of memory. Call it ten times a second.
  void sample();

  /// The counters of Stats begin again from 0.
  void reset();

  std::vector<commands::Section> sections();

 private:
  using Counters = std::vector<std::pair<std::string, std::uint64_t>>;

  struct Sample {
    std::chrono::steady_clock::time_point at;
    std::uint64_t calls;
    std::uint64_t bytes_received;
    std::uint64_t bytes_sent;
  };

  Counters counters();
  [[nodiscard]] commands::Fields rates() const;
  commands::Fields server();
  commands::Fields totals();
  commands::Fields memory();
  commands::Fields persistence();
  commands::Fields databases();
  commands::Fields crdt();
  commands::Fields homes();

  Node& node_;
  commands::Host& host_;
  const Clients& clients_;
  const Traffic& traffic_;
  Counters at_reset_;
  std::deque<Sample> samples_;
  std::size_t peak_memory_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace joinery::server
