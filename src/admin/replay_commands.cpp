#include "admin/replay_commands.hpp"

#include "commands/numbers.hpp"

namespace joinery::admin {
namespace {

using keyspace::Delta;
using keyspace::Kind;
using keyspace::Slot;

ReplayCommands::Command command_of(std::initializer_list<std::string_view> words) {
  return {words.begin(), words.end()};
}

ReplayCommands::Command register_command(const Delta& delta) {
  const auto& [cell, deadline] = delta.state.state();
  const auto [kind, element] = delta.place;
  const std::optional<std::string_view> value = cell.base.value();
  if (!value && kind == Kind::string) return command_of({"DEL", delta.key});
  if (!value) {
    return command_of(
        {std::array{"", "HDEL", "SREM", "ZREM"}.at(std::size_t(kind)), delta.key, element});
  }
  if (kind == Kind::hash) return command_of({"HSET", delta.key, element, *value});
  if (kind == Kind::set) return command_of({"SADD", delta.key, element});
  if (kind == Kind::zset)
    return command_of({"ZADD", delta.key, commands::score_text(cell.score()), element});
  return deadline.stamp().time == 0 ? command_of({"SET", delta.key, *value, "KEEPTTL"})
                                    : command_of({"SET", delta.key, *value});
}

ReplayCommands::Command increment_command(const Delta& delta, const keyspace::Amount& step) {
  const auto [kind, element] = delta.place;
  if (kind == Kind::zset)
    return command_of(
        {"ZINCRBY", delta.key, commands::score_text(keyspace::to_score(step)), element});
  const keyspace::Text amount(step);
  const bool is_whole = commands::to_integer(amount.view()).has_value();
  if (kind == Kind::hash)
    return command_of({is_whole ? "HINCRBY" : "HINCRBYFLOAT", delta.key, element, amount.view()});
  return command_of({is_whole ? "INCRBY" : "INCRBYFLOAT", delta.key, amount.view()});
}

}  // namespace

ReplayCommands::CellName ReplayCommands::name_of(const Delta& delta) {
  return {delta.db, delta.place.kind, std::string(delta.key), std::string(delta.place.element)};
}

void ReplayCommands::pass_over(const Delta& delta) {
  for (const Slot& slot : delta.state.state().cell.slots) slots_[name_of(delta)] = slot;
}

std::vector<ReplayCommands::Command> ReplayCommands::commands_for(const Delta& delta,
                                                                  const keyspace::Key& earlier) {
  const keyspace::TimedCell& written = delta.state.state();
  std::vector<Command> commands;
  if (written.is_blank()) commands.push_back(command_of({"CRDT.RESET", delta.key}));
  if (written.cell.base.stamp().time != 0) commands.push_back(register_command(delta));
  for (const Slot& slot : written.cell.slots) {
    if (const auto step = step_to(slot, delta, earlier)) {
      commands.push_back(increment_command(delta, *step));
    } else {
      ++unknown_;
    }
  }
  pass_over(delta);
  return commands;
}

std::optional<keyspace::Amount> ReplayCommands::step_to(const Slot& slot, const Delta& delta,
                                                        const keyspace::Key& earlier) const {
  if (slot.version == 1) return slot.total;
  const keyspace::Cell stored = earlier.cell(delta.place);
  const auto seen = slots_.find(name_of(delta));
  for (const Slot* before :
       {seen == slots_.end() ? nullptr : &seen->second, stored.slot_of(slot.born.writer)}) {
    if (before != nullptr && before->born == slot.born && before->version + 1 == slot.version)
      return slot.total - before->total;
  }
  return std::nullopt;
}

}  // namespace joinery::admin
