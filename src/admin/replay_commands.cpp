#include "admin/replay_commands.hpp"

#include "commands/numbers.hpp"
#include "commands/stream_words.hpp"
#include "keyspace/types/list_cells.hpp"
#include "keyspace/types/stream_cells.hpp"

namespace joinery::admin {
namespace {

using commands::id_text;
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
        {std::array{"HDEL", "SREM", "ZREM"}.at(std::size_t(kind) - std::size_t(Kind::hash)),
         delta.key, element});
  }
  if (kind == Kind::bit)
    return command_of({"SETBIT", delta.key,
                       std::to_string(keyspace::BitPatch::of(element, *value).offset), *value});
  if (kind == Kind::hash) return command_of({"HSET", delta.key, element, *value});
  if (kind == Kind::set) return command_of({"SADD", delta.key, element});
  if (kind == Kind::zset)
    return command_of({"ZADD", delta.key, commands::score_text(cell.score()), element});
  return deadline.stamp().time == 0 ? command_of({"SET", delta.key, *value, "KEEPTTL"})
                                    : command_of({"SET", delta.key, *value});
}

// No command raises a register, but one merges a HyperLogLog that has it.
std::vector<ReplayCommands::Command> sketch_commands(const Delta& delta) {
  constexpr std::string_view kScratch = "joinery:replayed-hyperloglog";
  keyspace::sketch::Registers registers{};
  keyspace::sketch::unite(registers, delta.state.state().cell.base.value().value());
  return {command_of({"SET", kScratch, keyspace::sketch::text_of(registers)}),
          command_of({"PFMERGE", delta.key, kScratch}), command_of({"DEL", kScratch})};
}

std::vector<ReplayCommands::Command> stream_commands(const Delta& delta) {
  namespace cells = keyspace::stream_cells;
  const std::string_view name = delta.place.element;
  const std::optional<std::string_view> value = delta.state.state().cell.base.value();
  switch (cells::part_named(name)) {
    case cells::Part::entry:
      return {command_of({"XDEL", delta.key, id_text(cells::id_in(name))})};
    case cells::Part::group:
      if (!value) return {command_of({"XGROUP", "DESTROY", delta.key, cells::group_in(name)})};
      return {command_of({"XGROUP", "CREATE", delta.key, cells::group_in(name),
                          id_text(cells::Progress::read(*value).id), "MKSTREAM"})};
    case cells::Part::restart:
      if (!value) return {};
      return {command_of({"XGROUP", "SETID", delta.key, cells::group_in(name),
                          id_text(cells::Progress::read(*value).id)})};
    default:
      return {};
  }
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
  if (delta.place.kind == Kind::list) return list_commands(delta, earlier);
  if (delta.place.kind == Kind::stream) return stream_commands(delta);
  if (delta.place.kind == Kind::splice) {
    ++unknown_;
    return {};
  }
  if (delta.place.kind == Kind::sketch) return sketch_commands(delta);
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

std::vector<ReplayCommands::Command> ReplayCommands::list_commands(const Delta& delta,
                                                                   const keyspace::Key& earlier) {
  namespace cells = keyspace::list_cells;
  const std::optional<std::string_view> value = delta.state.state().cell.base.value();
  std::optional<std::string> old;
  if (const auto stored = earlier.cell(delta.place).base.value()) old = cells::element_in(*stored);
  if (auto seen = elements_.extract(name_of(delta))) old = std::move(seen.mapped());
  const std::string_view element = value ? cells::element_in(*value) : "";
  if (value) elements_[name_of(delta)] = element;
  if (!old) {
    ++unknown_;
    return {};
  }
  const bool is_left = cells::pushed_side(delta.place.element) == keyspace::Side::left;
  if (!value) return {command_of({"LREM", delta.key, is_left ? "-1" : "1", *old})};
  return {command_of({"LINSERT", delta.key, "AFTER", *old, element}),
          command_of({"LREM", delta.key, "1", *old})};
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
