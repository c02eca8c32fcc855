#include "commands/pubsub/channels.hpp"

#include "commands/glob.hpp"

namespace joinery::commands {
namespace {

constexpr std::size_t kKeptFrameBytes = 65'536;

}  // namespace

void Channels::subscribe(Session& session, TopicType type, std::string_view name) {
  if (!session.subscriptions.add(type, name)) return;
  Subscribers& subscribers = topics(type)[std::string(name)];
  subscribers.emplace(session.id, &session);
  other_sites_.announce(type, name, subscribers.size());
}

void Channels::unsubscribe(Session& session, TopicType type, const std::string& name) {
  if (!session.subscriptions.remove(type, name)) return;
  const auto topic = topics(type).find(name);
  topic->second.erase(session.id);
  other_sites_.announce(type, name, topic->second.size());
  if (topic->second.empty()) topics(type).erase(topic);
}

void Channels::unsubscribe_all(Session& session) {
  for (const TopicType type : kTopicTypes) {
    for (const std::string& name : Subscriptions::Names(session.subscriptions.of(type)))
      unsubscribe(session, type, name);
  }
}

std::size_t Channels::deliver(TopicType type, std::string_view channel, std::string_view message) {
  std::size_t count = 0;
  if (const auto topic = topics(type).find(channel); topic != topics(type).end())
    count += deliver_to(topic->second,
                        {type == TopicType::channel ? "message" : "smessage", channel, message});
  if (type != TopicType::channel) return count;
  for (const auto& [pattern, subscribers] : topics(TopicType::pattern)) {
    if (matches(pattern, channel))
      count += deliver_to(subscribers, {"pmessage", pattern, channel, message});
  }
  return count;
}

// The two protocols differ only in the first byte.
std::size_t Channels::deliver_to(const Subscribers& subscribers,
                                 std::initializer_list<std::string_view> words) {
  constexpr Protocol kProtocol = Protocol::resp2;
  frame_.clear();
  Reply(frame_, kProtocol, SIZE_MAX).list(words);
  for (const auto& [id, session] : subscribers) {
    frame_[0] = session->protocol == Protocol::resp3 ? '>' : '*';
    session->mailbox->deliver(frame_);
  }
  if (frame_.capacity() > kKeptFrameBytes) std::string().swap(frame_);
  return subscribers.size();
}

std::size_t Channels::subscribers(TopicType type, std::string_view name) {
  const auto topic = topics(type).find(name);
  return other_sites_.subscribers(type, name) +
         (topic == topics(type).end() ? 0 : topic->second.size());
}

std::set<std::string_view> Channels::names(TopicType type) {
  std::set<std::string_view> all;
  for (const auto& topic : topics(type)) all.insert(topic.first);
  other_sites_.for_each_topic(type, [&](std::string_view name) { all.insert(name); });
  return all;
}

void Channels::announce_all() {
  for (const TopicType type : kTopicTypes) {
    for (const auto& [name, subscribers] : topics(type))
      other_sites_.announce(type, name, subscribers.size());
  }
}

}  // namespace joinery::commands
