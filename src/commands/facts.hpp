#pragma once

#include "commands/reply.hpp"

#include <variant>
#include <vector>

namespace joinery::commands {

/// What is told of one thing, as a map.
using Facts = std::vector<std::pair<std::string_view, std::variant<std::string, std::int64_t>>>;

inline void reply_with_facts(Reply& reply, const std::vector<Facts>& things) {
  reply.array(things.size());
  for (const Facts& facts : things) {
    reply.map(facts.size());
    for (const auto& [name, value] : facts) {
      reply.bulk(name);
      const auto* text = std::get_if<std::string>(&value);
      text == nullptr ? reply.integer(std::get<std::int64_t>(value)) : reply.bulk(*text);
    }
  }
}

}  // namespace joinery::commands
