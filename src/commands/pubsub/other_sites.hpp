#pragma once

#include "commands/pubsub/topic.hpp"

#include <absl/functional/function_ref.h>

namespace joinery::commands {

/// The subscribers at the other members that are heard now.
class OtherSites {
 public:
  virtual ~OtherSites() = default;

  /// Tells them how many this member has.
  virtual void announce(TopicType type, std::string_view name, std::size_t subscribers) = 0;

  /// Sends a message to those that want it, and returns how many subscriptions they have to it.
  virtual std::size_t send(TopicType type, std::string_view channel, std::string_view message) = 0;

  virtual std::size_t subscribers(TopicType type, std::string_view name) = 0;
  /// A name comes once for each site that has it.
  virtual void for_each_topic(TopicType type,
                              absl::FunctionRef<void(std::string_view name)> visit) = 0;
};

}  // namespace joinery::commands
