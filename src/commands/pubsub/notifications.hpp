#pragma once

#include "commands/pubsub/channels.hpp"
#include "keyspace/events/events.hpp"

namespace joinery::commands {

/// Publishes keyspace events to this member's subscribers. Each member tells of all writes, its
/// peers' too, so these messages never go to another site.
class Notifications {
 public:
  Notifications(keyspace::Events& events, Channels& channels)
      : events_(events), channels_(channels) {}

  /// Of a value of Redis's `notify-keyspace-events`, as Redis shows it. Nothing if it is not one.
  static std::optional<std::string> normal_form(std::string_view letters);
  void configure(std::string_view letters);

  /// A journal that is replayed is no news.
  void set_muted(bool is_muted);

 private:
  [[nodiscard]] bool has(char letter) const { return letters_.find(letter) != std::string::npos; }
  void publish(keyspace::Event event, keyspace::Db db, std::string_view key);
  void attach();

  keyspace::Events& events_;
  Channels& channels_;
  std::string letters_;
  bool is_muted_ = false;
};

}  // namespace joinery::commands
