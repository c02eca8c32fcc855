#pragma once

#include "commands/pubsub/channels.hpp"
#include "server/node.hpp"

namespace joinery::server {

/// Joins this node's channels to the other members'. To replication, a topic is a letter for its
/// type and then its name.
class SiteMessages final : public commands::OtherSites {
 public:
  using TopicType = commands::TopicType;

  /// `request_turn` is called when there is something to send.
  SiteMessages(Node& node, std::function<void()> request_turn)
      : node_(node), request_turn_(std::move(request_turn)) {}

  /// Passes on some of what has come. Returns whether more is left.
  bool deliver_to(commands::Channels& channels);

  void announce(TopicType type, std::string_view name, std::size_t subscribers) override;
  std::size_t send(TopicType type, std::string_view channel, std::string_view message) override;
  std::size_t subscribers(TopicType type, std::string_view name) override;
  void for_each_topic(TopicType type,
                      absl::FunctionRef<void(std::string_view name)> visit) override;

 private:
  const auto& sites() { return node_.replica().interests().sites(); }

  Node& node_;
  std::function<void()> request_turn_;
};

}  // namespace joinery::server
