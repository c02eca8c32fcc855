#include "commands/pubsub/notifications.hpp"

#include <fmt/format.h>

namespace joinery::commands {
namespace {

constexpr std::string_view kClassesOfA = "g$lshzxetd";

}  // namespace

bool Notifications::configure(std::string_view letters) {
  if (!is_setting(letters)) return false;
  const bool has_all = letters.find('A') != std::string_view::npos;
  letters_.clear();
  for (const char letter : std::string(kClassesOfA) + "nKEm") {
    if (letters.find(letter) != std::string_view::npos ||
        (has_all && kClassesOfA.find(letter) != std::string_view::npos))
      letters_ += letter;
  }
  attach();
  return true;
}

std::string Notifications::setting() const {
  return letters_.starts_with(kClassesOfA) ? 'A' + letters_.substr(kClassesOfA.size()) : letters_;
}

void Notifications::set_muted(bool is_muted) {
  is_muted_ = is_muted;
  attach();
}

void Notifications::attach() {
  if (is_muted_ || (!has('K') && !has('E'))) {
    events_.listen({});
  } else {
    events_.listen([this](keyspace::Event event, keyspace::Db db, std::string_view key) {
      publish(event, db, key);
    });
  }
}

void Notifications::publish(keyspace::Event event, keyspace::Db db, std::string_view key) {
  if (!has(static_cast<char>(event.type)) ||
      channels_.count(TopicType::channel) + channels_.count(TopicType::pattern) == 0)
    return;
  if (has('K'))
    channels_.deliver(TopicType::channel, fmt::format("__keyspace@{}__:{}", int{db}, key),
                      event.name);
  if (has('E'))
    channels_.deliver(TopicType::channel, fmt::format("__keyevent@{}__:{}", int{db}, event.name),
                      key);
}

}  // namespace joinery::commands
