#include "commands/pubsub/notifications.hpp"

#include <fmt/format.h>

namespace joinery::commands {
namespace {

constexpr std::string_view kClassesOfA = "g$lshzxetd";

// In Redis's order, and with no A.
std::string spelled_out(std::string_view letters) {
  const auto is_in = [](char letter, std::string_view text) {
    return text.find(letter) != std::string_view::npos;
  };
  std::string all;
  for (const char letter : std::string(kClassesOfA) + "nKEm") {
    if (is_in(letter, letters) || (is_in('A', letters) && is_in(letter, kClassesOfA)))
      all += letter;
  }
  return all;
}

}  // namespace

std::optional<std::string> Notifications::normal_form(std::string_view letters) {
  if (letters.find_first_not_of("Ag$lshzxeKEtmdn") != std::string_view::npos) return std::nullopt;
  const std::string all = spelled_out(letters);
  return all.starts_with(kClassesOfA) ? 'A' + all.substr(kClassesOfA.size()) : all;
}

void Notifications::configure(std::string_view letters) {
  letters_ = spelled_out(letters);
  attach();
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
