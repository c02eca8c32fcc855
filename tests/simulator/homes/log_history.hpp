#pragma once

#include <joinery/lamport_clock.hpp>

#include <map>
#include <string>

namespace joinery::simulator {

/// What clients have been told of one key that they only read and append to. Each append is of a
/// new item, and every reply is the whole value.
///
/// So the replies themselves give the order of the operations, and the history is linearizable just
/// if each reply is a prefix of every longer one, and extends all those that were given before its
/// command was sent. A forced take-over may lose writes, so each begins an *era* that is judged
/// alone.
class LogHistory {
 public:
  /// For each era, the length of the longest reply so far. Take it when a command is sent.
  using Known = std::map<Stamp, std::size_t>;

  [[nodiscard]] Known known() const;

  /// `item` is empty for a read. Throws `Violation`.
  void take_reply(const Known& known_before, const Stamp& era, const std::string& item,
                  const std::string& reply);

 private:
  std::map<Stamp, std::string> longest_;
};

}  // namespace joinery::simulator
