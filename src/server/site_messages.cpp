#include "server/site_messages.hpp"

#include "commands/glob.hpp"

namespace joinery::server {
namespace {

using commands::TopicType;
using Site = replication::Interests::Site;

constexpr std::string_view kTopicLetters = "cps";

std::string topic_of(TopicType type, std::string_view name) {
  return std::string(1, kTopicLetters[static_cast<std::size_t>(type)]).append(name);
}

std::size_t subscribers_at(const Site& site, std::string_view topic) {
  const auto found = site.subscribers.find(topic);
  return found == site.subscribers.end() ? 0 : found->second;
}

void for_each_at(const Site& site, TopicType type, const auto& visit) {
  const std::string letter = topic_of(type, "");
  for (auto topic = site.subscribers.lower_bound(letter);
       topic != site.subscribers.end() && topic->first.starts_with(letter); ++topic)
    visit(std::string_view(topic->first).substr(1), topic->second);
}

}  // namespace

bool SiteMessages::deliver_to(commands::Channels& channels) {
  return node_.replica().publications().deliver(
      [&](std::string_view topic, std::string_view message) {
        for (const TopicType type : {TopicType::channel, TopicType::shard_channel}) {
          if (topic.starts_with(topic_of(type, "")))
            channels.deliver(type, topic.substr(1), message);
        }
      });
}

void SiteMessages::announce(TopicType type, std::string_view name, std::size_t subscribers) {
  node_.replica().interests().set(topic_of(type, name), subscribers);
  request_turn_();
}

std::size_t SiteMessages::send(TopicType type, std::string_view channel, std::string_view message) {
  if (sites().empty()) return 0;
  const std::string topic = topic_of(type, channel);
  std::set<ReplicaId> to;
  std::size_t all = 0;
  for (const Site* site : sites()) {
    std::size_t there = subscribers_at(*site, topic);
    if (type == TopicType::channel) {
      for_each_at(*site, TopicType::pattern,
                  [&](std::string_view pattern, std::size_t subscribers) {
                    if (commands::matches(pattern, channel)) there += subscribers;
                  });
    }
    if (there > 0) to.insert(site->writer);
    all += there;
  }
  if (to.empty()) return 0;
  node_.replica().publications().publish(to, topic, message);
  request_turn_();
  return all;
}

std::size_t SiteMessages::subscribers(TopicType type, std::string_view name) {
  std::size_t all = 0;
  for (const Site* site : sites()) all += subscribers_at(*site, topic_of(type, name));
  return all;
}

void SiteMessages::for_each_topic(TopicType type, absl::FunctionRef<void(std::string_view)> visit) {
  for (const Site* site : sites())
    for_each_at(*site, type, [&](std::string_view name, std::size_t) { visit(name); });
}

}  // namespace joinery::server
