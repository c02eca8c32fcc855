#pragma once

#include "commands/admission.hpp"
#include "commands/lua/api.hpp"

namespace joinery::commands::lua {

/// Runs the commands of one run of a script, as a client of its own.
class Caller {
 public:
  static constexpr std::size_t kMaxLogLine = 4096;

  /// `max_write` is for each command.
  Caller(const Call& script, ScriptRights rights, std::size_t max_write)
      : script_(script),
        rights_(rights),
        max_write_(max_write),
        session_{.db = script.session.db,
                 .user = script.session.user,
                 .is_authenticated = true,
                 .caller = &script.session} {}

  /// The `redis` library acts for this one from now on.
  void attach(lua_State* state);
  static Caller& of(lua_State* state);

  /// The reply, which is valid until the next call.
  std::string_view call(Words words);

  /// Whether the script's user may run that command. Throws `Error` if there is no such command.
  [[nodiscard]] bool may_call(Words words) const;

  Protocol& protocol() { return session_.protocol; }
  [[nodiscard]] bool has_written() const { return has_written_; }

  void log(bool is_warning, std::string_view text);

 private:
  [[nodiscard]] const Command& admitted(const Call& call) const;

  const Call& script_;
  ScriptRights rights_;
  std::size_t max_write_;
  Session session_;
  std::string reply_;
  std::size_t written_before_ = script_.keyspace.batch().size();
  bool has_written_ = false;
  int lines_logged_ = 0;
};

}  // namespace joinery::commands::lua
