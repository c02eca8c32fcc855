#pragma once

#include "commands/call.hpp"
#include "commands/lua/api.hpp"

namespace joinery::commands::lua {

/// Runs the commands of one run of a script, as a client of its own.
class Caller {
 public:
  static constexpr std::size_t kMaxLogLine = 4096;

  struct Rights {
    bool may_write = true;
    bool may_pass_max_memory = false;
  };

  /// `max_write` is for each command.
  Caller(const Call& script, Rights rights, std::size_t max_write)
      : script_(script),
        rights_(rights),
        max_write_(max_write),
        session_{.db = script.session.db, .is_authenticated = true, .caller = &script.session} {}

  /// The `redis` library acts for this one from now on.
  void attach(lua_State* state);
  static Caller& of(lua_State* state);

  /// The reply, which is valid until the next call.
  std::string_view call(Words words);

  Protocol& protocol() { return session_.protocol; }
  [[nodiscard]] bool has_written() const { return has_written_; }

  void log(bool is_warning, std::string_view text);

 private:
  [[nodiscard]] const Command& admitted(Words words) const;

  const Call& script_;
  Rights rights_;
  std::size_t max_write_;
  Session session_;
  std::string reply_;
  std::size_t written_before_ = script_.keyspace.batch().size();
  bool has_written_ = false;
  int lines_logged_ = 0;
};

}  // namespace joinery::commands::lua
