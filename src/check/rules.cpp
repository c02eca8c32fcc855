#include "check/rules.hpp"

#include "check/message.hpp"

#include <fmt/format.h>

#include <array>

namespace joinery::checker {
namespace {

// "updates #0 and #2": the events that made them.
std::string listed(const Knowledge& knowledge, WriteSet members) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < knowledge.writes.size(); ++i) {
    if ((members & only_write(i)) != 0)
      names.push_back(fmt::format("#{}", knowledge.writes[i].name));
  }
  if (names.empty()) return "no update";
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? "update " + last
                       : fmt::format("updates {} and {}", fmt::join(names, ", "), last);
}

}  // namespace

std::string_view name_of(Property property) {
  return std::array{"convergence", "spec", "error"}.at(static_cast<std::size_t>(property));
}

std::string_view name_of(Delivery delivery) {
  return std::array{"state", "any", "fifo", "causal"}.at(static_cast<std::size_t>(delivery));
}

std::vector<Event> Rules::moves(const Knowledge& knowledge) const {
  std::vector<Event> moves;
  const auto replicas = static_cast<std::uint16_t>(setting.replicas.size());
  const auto add = [&](Event::Kind kind, std::uint16_t replica, std::uint32_t operand) {
    moves.push_back({.kind = kind, .replica = replica, .operand = operand});
  };
  for (std::uint16_t replica = 0; replica < replicas; ++replica) {
    for (std::uint32_t update = 0; update < setting.updates.size(); ++update) {
      add(Event::Kind::update, replica, update);
    }
  }
  // Of equally short failures the first is shown, so a replica's sync with itself comes last.
  for (int offset = 1; delivery == Delivery::state && offset <= replicas; ++offset) {
    for (std::uint16_t source = 0; source < replicas; ++source) {
      add(Event::Kind::sync, static_cast<std::uint16_t>((source + offset) % replicas), source);
    }
  }
  for (std::uint16_t replica = 0; replica < replicas; ++replica) {
    for (std::size_t write = 0; write < knowledge.writes.size(); ++write) {
      if (knowledge.may_deliver(delivery, write, replica)) {
        add(Event::Kind::deliver, replica, knowledge.writes[write].name);
      }
    }
    if (restarts) add(Event::Kind::restart, replica, 0);
  }
  return moves;
}

std::optional<Failure> Rules::judge(std::span<const Event> events, const Answer& answer) const {
  const auto failure = [&](Property property, std::vector<std::size_t> replicas,
                           std::string message) {
    return Failure{History(events.begin(), events.end()), property, std::move(replicas),
                   std::move(message)};
  };
  if (answer.kind == Answer::Kind::error) return failure(Property::error, {}, answer.message);

  const Knowledge knowledge(setting.replicas.size(), events);
  std::vector<Value> values;
  values.reserve(answer.values.size());
  for (const Value& value : answer.values) values.push_back(comparable(value));

  for (std::size_t b = 0; b < values.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      if (knowledge.seen[a] != knowledge.seen[b] || values[a] == values[b]) continue;
      return failure(
          Property::convergence, {a, b},
          fmt::format("{0} and {1} have both seen {2}, but {0} reads {3} and {1} reads {4}",
                      name_of(setting, a), name_of(setting, b),
                      listed(knowledge, knowledge.seen[a]), shown(values[a]), shown(values[b])));
    }
  }
  for (std::size_t replica = 0; applies_spec() && replica < values.size(); ++replica) {
    const Allowed allowed = type->spec(Seen(setting, knowledge.writes, knowledge.seen[replica]));
    if (admits(allowed, values[replica])) continue;
    return failure(
        Property::spec, {replica},
        fmt::format("{} has seen {} and reads {}, but {} allows only {}", name_of(setting, replica),
                    listed(knowledge, knowledge.seen[replica]), shown(values[replica]), type->name,
                    describe(allowed)));
  }
  return std::nullopt;
}

}  // namespace joinery::checker
