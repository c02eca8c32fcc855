#include "admin/replay_script.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

std::string resp_of(const ReplayCommands::Command& command) {
  std::string text = fmt::format("*{}\r\n", command.size());
  for (const std::string& word : command) text += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return text;
}

// The key's deadline when the delta was written. A checkpoint may show only the expiry that
// followed, whose stamp is that deadline.
std::optional<keyspace::Milliseconds> deadline_under(const keyspace::Delta& delta,
                                                     const keyspace::TimedCell& stored) {
  const std::uint64_t time = stored.cell.base.stamp().time;
  if (time > delta.latest_time() && time % keyspace::kTicksPerMillisecond == 0)
    return static_cast<keyspace::Milliseconds>(time / keyspace::kTicksPerMillisecond);
  return stored.deadline.value();
}

ReplayCommands::Command library_command(const keyspace::Delta& delta) {
  if (delta.place.is_own()) return {"FUNCTION", "FLUSH"};
  const std::optional<std::string_view> code = delta.state.state().cell.base.value();
  if (!code) return {"FUNCTION", "DELETE", std::string(delta.place.element)};
  return {"FUNCTION", "LOAD", "REPLACE", std::string(*code)};
}

}  // namespace

void ReplayScript::add(const keyspace::Delta& delta, const keyspace::Key& earlier) {
  if (delta.db == keyspace::kSystemDatabase) {
    if (delta.key == keyspace::kLibrariesKey) write(0, {library_command(delta)});
    return;
  }
  const KeyName key(delta.db, delta.key);
  const auto& [cell, deadline] = delta.state.state();
  if (!cell.is_blank() && deadline.stamp().time == 0) {
    add_to_living_key(key, delta, earlier);
    return;
  }
  if (cell.is_blank() && deadline.stamp().time != 0) {
    lift_deadline(key);
    if (!deadline.value()) write(delta.db, {{"PERSIST", key.second}});
  } else {
    deadlines_.erase(key);
    additions_.erase(key);
    write(delta.db, cells_.commands_for(delta, earlier));
  }
  if (deadline.value()) deadlines_[key] = {.time = *deadline.value(), .is_replayed = true};
}

void ReplayScript::add_to_living_key(const KeyName& key, const keyspace::Delta& delta,
                                     const keyspace::Key& earlier) {
  const bool is_addition =
      delta.place.kind >= keyspace::Kind::list && additions_[key].take(delta, earlier);
  if (const auto added = additions_.find(key);
      !is_addition && added != additions_.end() && added->second.has_string())
    write_additions(key);
  const std::vector<Command> commands =
      is_addition ? std::vector<Command>() : cells_.commands_for(delta, earlier);
  const auto known = deadlines_.find(key);
  if (known == deadlines_.end() || !known->second.is_replayed) {
    const auto time = deadline_under(delta, earlier.own());
    if (!earlier.exists() && !time) deadlines_.erase(key);  // A peer's deletion or expiry came.
    if (time && *time < now_) {
      Deadline& passed = deadlines_[key];
      passed.time = *time;
      passed.has_passed = true;
      passed.held.insert(passed.held.end(), commands.begin(), commands.end());
      return;
    }
    lift_deadline(key);
    if (time) deadlines_[key] = {.time = *time};
  }
  write(delta.db, commands);
}

void ReplayScript::pass_over(const keyspace::Delta& delta) {
  cells_.pass_over(delta);
  if (deadlines_.empty() || !delta.place.is_own()) return;
  const KeyName key(delta.db, delta.key);
  const auto& [cell, deadline] = delta.state.state();
  if (!cell.is_blank()) {
    if (const auto expired = deadlines_.extract(key)) write_deadline(key, expired.mapped());
  } else if (!deadline.value()) {
    lift_deadline(key);
  }
}

void ReplayScript::finish() {
  for (const auto& [key, deadline] : std::exchange(deadlines_, {})) write_deadline(key, deadline);
  while (!additions_.empty()) write_additions(KeyName(additions_.begin()->first));
}

void ReplayScript::write_additions(const KeyName& key) {
  if (const auto added = additions_.extract(key))
    write(key.first, added.mapped().commands(key.second));
}

void ReplayScript::lift_deadline(const KeyName& key) {
  if (const auto lifted = deadlines_.extract(key)) write(key.first, lifted.mapped().held);
}

// The cluster's own deadline may pass before the replay, and the writes would then make a new key.
void ReplayScript::write_deadline(const KeyName& key, const Deadline& deadline) {
  if (deadline.has_passed) {
    additions_.erase(key);
    return;
  }
  write_additions(key);
  Command command{"PEXPIREAT", key.second, std::to_string(deadline.time)};
  if (!deadline.is_replayed) command.emplace_back("NX");
  write(key.first, {command});
}

void ReplayScript::write(keyspace::Db db, const std::vector<Command>& commands) {
  for (const Command& command : commands) {
    if (std::exchange(db_, db) != db) file_.write(resp_of({"SELECT", std::to_string(db)}));
    file_.write(resp_of(command));
    ++commands_;
  }
}

}  // namespace joinery::admin
