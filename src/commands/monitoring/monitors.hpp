#pragma once

#include "commands/command.hpp"

#include <map>

namespace joinery::commands {

/// The clients that have sent `MONITOR`.
class Monitors {
 public:
  [[nodiscard]] bool empty() const { return sessions_.empty(); }

  /// A session must be removed before it goes.
  void add(Session& session) {
    sessions_.emplace(session.id, &session);
    session.is_monitor = true;
  }
  void remove(Session& session) {
    sessions_.erase(session.id);
    session.is_monitor = false;
  }

  /// As in Redis, an administrator's commands are left out.
  void show(const Command& command, const Call& call) const;

 private:
  std::map<std::uint64_t, Session*> sessions_;
};

}  // namespace joinery::commands
