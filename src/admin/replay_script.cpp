#include "admin/replay_script.hpp"

#include "commands/numbers.hpp"

#include <fmt/core.h>

namespace joinery::admin {

using keyspace::Delta;
using keyspace::Kind;
using keyspace::Slot;

ReplayScript::CellName ReplayScript::name_of(const Delta& delta) {
  return {delta.db, delta.place.kind, std::string(delta.key), std::string(delta.place.element)};
}

void ReplayScript::pass_over(const Delta& delta) {
  for (const Slot& slot : delta.state.state().cell.slots) slots_[name_of(delta)] = slot;
}

std::string ReplayScript::commands_for(const Delta& delta, keyspace::Keyspace& earlier) {
  if (std::exchange(db_, delta.db) != delta.db) add({"SELECT", std::to_string(delta.db)});
  const auto& [cell, deadline] = delta.state.state();
  if (delta.state.state().is_blank()) add({"CRDT.RESET", delta.key});
  if (cell.base.stamp().time != 0) add_register(delta);
  for (const Slot& slot : cell.slots) add_increment(delta, slot, earlier);
  if (deadline.value()) {
    add({"PEXPIREAT", delta.key, std::to_string(*deadline.value())});
  } else if (deadline.stamp().time != 0 && cell.is_blank()) {
    add({"PERSIST", delta.key});
  }
  pass_over(delta);
  return std::exchange(text_, {});
}

void ReplayScript::add(const std::vector<std::string_view>& words) {
  text_ += fmt::format("*{}\r\n", words.size());
  for (const std::string_view word : words)
    text_ += fmt::format("${}\r\n{}\r\n", word.size(), word);
  if (words[0] != "SELECT") ++commands_;
}

void ReplayScript::add_register(const Delta& delta) {
  const auto& [cell, deadline] = delta.state.state();
  const auto [kind, element] = delta.place;
  const std::optional<std::string_view> value = cell.base.value();
  if (!value) {
    kind == Kind::string
        ? add({"DEL", delta.key})
        : add({std::array{"", "HDEL", "SREM", "ZREM"}.at(std::size_t(kind)), delta.key, element});
  } else if (kind == Kind::string) {
    deadline.stamp().time == 0 ? add({"SET", delta.key, *value, "KEEPTTL"})
                               : add({"SET", delta.key, *value});
  } else if (kind == Kind::hash) {
    add({"HSET", delta.key, element, *value});
  } else if (kind == Kind::set) {
    add({"SADD", delta.key, element});
  } else {
    add({"ZADD", delta.key, commands::score_text(cell.score()), element});
  }
}

void ReplayScript::add_increment(const Delta& delta, const Slot& slot,
                                 keyspace::Keyspace& earlier) {
  const keyspace::Cell stored = earlier.key(delta.db, delta.key).cell(delta.place);
  const auto seen = slots_.find(name_of(delta));
  std::optional<keyspace::Amount> step;
  if (slot.version == 1) step = slot.total;
  for (const Slot* before : {stored.slot_of(slot.born.writer),
                             seen == slots_.end() ? nullptr : &std::as_const(seen->second)}) {
    if (before != nullptr && before->born == slot.born && before->version + 1 == slot.version)
      step = slot.total - before->total;
  }
  if (!step) {
    ++unknown_;
    return;
  }

  const keyspace::Text amount(*step);
  const bool is_whole = commands::to_integer(amount.view()).has_value();
  if (delta.place.kind == Kind::zset) {
    add({"ZINCRBY", delta.key, commands::score_text(keyspace::to_score(*step)),
         delta.place.element});
  } else if (delta.place.kind == Kind::hash) {
    add({is_whole ? "HINCRBY" : "HINCRBYFLOAT", delta.key, delta.place.element, amount.view()});
  } else {
    add({is_whole ? "INCRBY" : "INCRBYFLOAT", delta.key, amount.view()});
  }
}

}  // namespace joinery::admin
