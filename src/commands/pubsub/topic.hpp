#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>

namespace joinery::commands {

/// A *topic* is what one subscribes to.
enum class TopicType : std::uint8_t { channel, pattern, shard_channel };

inline constexpr std::array kTopicTypes{TopicType::channel, TopicType::pattern,
                                        TopicType::shard_channel};

/// One client's.
class Subscriptions {
 public:
  using Names = std::set<std::string, std::less<>>;

  [[nodiscard]] bool empty() const { return bytes_ == 0; }
  [[nodiscard]] const Names& of(TopicType type) const {
    return names_[static_cast<std::size_t>(type)];
  }
  /// About what they take, here and wherever else they are listed.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // Each returns whether it has changed anything.

  bool add(TopicType type, std::string_view name) {
    const bool is_new = names_[static_cast<std::size_t>(type)].emplace(name).second;
    if (is_new) bytes_ += bytes_for(name);
    return is_new;
  }

  bool remove(TopicType type, const std::string& name) {
    const bool was_there = names_[static_cast<std::size_t>(type)].erase(name) > 0;
    if (was_there) bytes_ -= bytes_for(name);
    return was_there;
  }

 private:
  static std::size_t bytes_for(std::string_view name) { return 3 * (80 + name.size()); }

  std::array<Names, kTopicTypes.size()> names_;
  std::size_t bytes_ = 0;
};

}  // namespace joinery::commands
