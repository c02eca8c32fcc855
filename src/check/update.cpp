#include "check/update.hpp"

namespace joinery::checker {

std::string update_json(const Update& update) {
  std::string json = "[" + Value::string(update.name).text();
  for (const Value& argument : update.arguments) json.append(", ").append(argument.text());
  return json + "]";
}

std::uint32_t DrawnUpdates::number(Update update) {
  std::string key = update_json(update) + std::to_string(update.fresh_used);
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] =
      numbers_.try_emplace(std::move(key), static_cast<std::uint32_t>(updates_.size()));
  if (is_new) updates_.push_back(std::move(update));
  return entry->second;
}

const Update& DrawnUpdates::operator[](std::uint32_t number) const {
  const std::scoped_lock lock(mutex_);
  return updates_[number];
}

}  // namespace joinery::checker
