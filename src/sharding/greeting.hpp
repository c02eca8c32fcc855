#pragma once

#include <sstream>
#include <string>

namespace joinery::sharding {

/// A member's reply to `CRDT.SHARD HELLO`.
struct Greeting {
  static constexpr std::string_view kStarting = "starting";  ///< It is not ready.
  static constexpr std::string_view kFounding = "founding";  ///< Its map is only its file's.
  static constexpr std::string_view kServing = "serving";

  std::string state;
  std::string cluster;
  std::string shard;
  std::string member;
  std::string map;  ///< Its text; empty if the asker has the same, or there is none.

  [[nodiscard]] std::string text() const {
    return "1 " + state + ' ' + cluster + ' ' + shard + ' ' + member + '\n' + map;
  }

  /// Any further words on the first line are passed over.
  static Greeting read(const std::string& text) {
    Greeting found;
    std::string version;
    std::istringstream(text.substr(0, text.find('\n'))) >> version >> found.state >>
        found.cluster >> found.shard >> found.member;
    found.map = text.substr(text.find('\n') + 1);
    return found;
  }
};

}  // namespace joinery::sharding
