#pragma once

#include "check/value.hpp"

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace joinery::checker {

/// An update without its replica, such as `["inc", 2]`.
struct Update {
  std::string name;
  std::vector<Value> arguments;
  /// It has a "$fresh" or a "$any", which a search fills in.
  bool is_pattern = false;
  /// If it was given fresh values: how many its replica has then used.
  std::uint32_t fresh_used = 0;
};

/// One line of JSON.
std::string update_json(const Update& update);

/// Numbers the updates that a search makes from patterns. Any thread may use it.
class DrawnUpdates {
 public:
  std::uint32_t number(Update update);
  /// Valid for as long as this object is.
  [[nodiscard]] const Update& operator[](std::uint32_t number) const;

 private:
  mutable std::mutex mutex_;
  std::deque<Update> updates_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

}  // namespace joinery::checker
