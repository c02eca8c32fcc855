#pragma once

#include "commands/error.hpp"

#include <algorithm>
#include <string>
#include <string_view>

namespace joinery::commands {

/// The Redis whose replies Joinery gives. Clients choose their commands by it.
inline constexpr std::string_view kRedisVersion = "7.0.15";
inline constexpr int kRedisVersionNumber = 0x07'00'0f;

/// What a client calls itself or its library. It goes into `CLIENT LIST`, so it is one plain word.
inline std::string client_label(std::string_view text) {
  require(std::ranges::all_of(text, [](char c) { return c >= '!' && c <= '~'; }),
          "ERR Client names cannot contain spaces, newlines or special characters.");
  require(text.size() <= 4096, "ERR Client names cannot be longer than 4096 characters.");
  return std::string(text);
}

}  // namespace joinery::commands
