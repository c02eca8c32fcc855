#pragma once

#include "commands/pubsub/other_sites.hpp"
#include "commands/session.hpp"

#include <absl/container/btree_map.h>

namespace joinery::commands {

/// Who subscribes to what at this member.
class Channels {
 public:
  /// The longest name of a channel or a pattern that can be subscribed to.
  static constexpr std::size_t kMaxName = 65'536;

  explicit Channels(OtherSites& other_sites) : other_sites_(other_sites) {}

  /// A session must `unsubscribe_all` before it goes.
  void subscribe(Session& session, TopicType type, std::string_view name);
  void unsubscribe(Session& session, TopicType type, const std::string& name);
  void unsubscribe_all(Session& session);

  /// To this member's subscribers alone. Each returns how many subscriptions get the message.
  std::size_t deliver(TopicType type, std::string_view channel, std::string_view message);
  std::size_t publish(TopicType type, std::string_view channel, std::string_view message) {
    return deliver(type, channel, message) + other_sites_.send(type, channel, message);
  }

  // These two count every site.
  std::size_t subscribers(TopicType type, std::string_view name);
  std::set<std::string_view> names(TopicType type);

  /// How many topics have a subscriber here.
  [[nodiscard]] std::size_t count(TopicType type) const {
    return topics_[static_cast<std::size_t>(type)].size();
  }

  /// For when the other sites have lost what they were told.
  void announce_all();

 private:
  using Subscribers = absl::btree_map<std::uint64_t, Session*>;
  using Topics = std::map<std::string, Subscribers, std::less<>>;

  Topics& topics(TopicType type) { return topics_[static_cast<std::size_t>(type)]; }
  std::size_t deliver_to(const Subscribers& subscribers,
                         std::initializer_list<std::string_view> words);

  OtherSites& other_sites_;
  std::array<Topics, kTopicTypes.size()> topics_;
  std::string frame_;
};

}  // namespace joinery::commands
