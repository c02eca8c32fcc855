#include "check/rules.hpp"

#include "check/message.hpp"
#include "check/patterns.hpp"
#include "check/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace joinery::checker {
namespace {

// "updates #0 and #2": the events that made them.
std::string listed(const Knowledge& knowledge, WriteSet members) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < knowledge.writes.size(); ++i) {
    if (has_write(members, i)) names.push_back(fmt::format("#{}", knowledge.writes[i].name));
  }
  if (names.empty()) return "no update";
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? "update " + last
                       : fmt::format("updates {} and {}", fmt::join(names, ", "), last);
}

std::optional<Breach> breach_in(const Rules& rules, const Reading& reading) {
  const Trace& trace = reading.trace;
  if (const DocumentSpec* document = rules.document()) {
    const bool is_judged = !trace.events().empty() &&
                           trace.events().back().replica != reading.replica &&
                           rules.comparable(trace.read(reading.replica)) == reading.value;
    return is_judged ? std::nullopt : document->judge(reading);
  }
  const Allowed allowed = rules.allowed(trace.knowledge(), trace.knowledge().seen[reading.replica]);
  if (admits(allowed, reading.value)) return std::nullopt;
  Breach breach{fmt::format("{} allows only {}", rules.type->name, describe(allowed))};
  if (const auto* one_of = std::get_if<OneOf>(&allowed);
      one_of != nullptr && one_of->choices.size() == 1)
    breach.expected = one_of->choices.front();
  return breach;
}

// Replicas are compared once they have seen the same further deltas, which must happen in the end.
std::optional<Failure> divergence(const Setting& setting, const Trace& trace,
                                  const std::vector<Value>& values) {
  const Knowledge& knowledge = trace.knowledge();
  constexpr int kEndlessGeneration = 6;
  const bool is_endless =
      !knowledge.writes.empty() && knowledge.writes.back().generation >= kEndlessGeneration;
  const WriteSet compared = is_endless ? knowledge.updates() : ~WriteSet{0};
  for (std::size_t b = 0; b < values.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      if (((knowledge.seen[a] ^ knowledge.seen[b]) & compared) != 0 || values[a] == values[b])
        continue;
      return Failure{.trace = trace,
                     .property = Property::convergence,
                     .replicas = {a, b},
                     .message = fmt::format(
                         "{0} and {1} have both seen {2}, but {0} reads {3} and {1} reads {4}{5}",
                         name_of(setting, a), name_of(setting, b),
                         listed(knowledge, knowledge.seen[a] & compared),
                         shown_beside(values[a], values[b]), shown_beside(values[b], values[a]),
                         is_endless ? ", and their further deltas do not come to rest" : "")};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Property property) {
  return std::array{"convergence", "spec", "invariant", "error"}.at(
      static_cast<std::size_t>(property));
}

std::string_view name_of(Delivery delivery) {
  return std::array{"state", "any", "fifo", "causal"}.at(static_cast<std::size_t>(delivery));
}

Trace Rules::start(const Answer& initial) const {
  return document() != nullptr && initial.has_values() ? Trace(initial.values)
                                                       : Trace(setting.replicas.size());
}

std::vector<Event> Rules::moves(const Trace& trace) const {
  std::vector<Event> moves;
  const auto replicas = static_cast<std::uint16_t>(setting.replicas.size());
  for (std::uint16_t replica = 0; replica < replicas; ++replica) {
    const NextUpdates updates(setting, type, trace, replica);
    for (std::uint32_t given = 0; given < setting.updates.size(); ++given)
      updates.add_all(given, moves);
  }
  // Of equally short failures the first is shown, so a replica's sync with itself comes last.
  for (int offset = 1; delivery == Delivery::state && offset <= replicas; ++offset) {
    for (std::uint16_t source = 0; source < replicas; ++source) {
      moves.push_back({.kind = Event::Kind::sync,
                       .replica = static_cast<std::uint16_t>((source + offset) % replicas),
                       .operand = source});
    }
  }
  std::ranges::copy(deliveries(trace.knowledge()), std::back_inserter(moves));
  for (std::uint16_t replica = 0; replica < replicas; ++replica) {
    if (restarts) moves.push_back({.kind = Event::Kind::restart, .replica = replica});
    for (const std::int64_t offset : std::span(kOffsets).first(skew ? kMainOffsets : 0))
      moves.push_back(clock_event(setting, replica, offset));
  }
  return moves;
}

std::vector<Event> Rules::deliveries(const Knowledge& knowledge) const {
  std::vector<Event> events;
  for (std::size_t replica = 0; replica < setting.replicas.size(); ++replica) {
    for (std::size_t write = 0; write < knowledge.writes.size(); ++write) {
      if (!knowledge.may_deliver(delivery, write, replica)) continue;
      events.push_back({.kind = Event::Kind::deliver,
                        .replica = static_cast<std::uint16_t>(replica),
                        .operand = knowledge.writes[write].name});
    }
  }
  return events;
}

std::string Rules::misfit(const Trace& trace, const Event& event) const {
  if (document() == nullptr || event.kind != Event::Kind::update) return "";
  const Knowledge& knowledge = trace.knowledge();
  return document()->misfit(setting.update(event.operand), trace.read(event.replica),
                            Seen(setting, knowledge, knowledge.seen[event.replica]));
}

bool Rules::has_patterns() const {
  return std::ranges::any_of(setting.updates, &Update::is_pattern);
}

Allowed Rules::allowed(const Knowledge& knowledge, WriteSet seen) const {
  if (delivery == Delivery::state || knowledge.is_gapless(seen))
    return type->spec(Seen(setting, knowledge, seen));
  return type->bound(Seen(setting, knowledge, knowledge.with_pasts(seen)));
}

std::optional<Failure> Rules::judge(const Trace& trace, const Answer& answer) const {
  if (answer.kind == Answer::Kind::error)
    return Failure{.trace = trace, .property = Property::error, .message = answer.message};
  if (!answer.violation.empty()) {
    Failure failure{.trace = trace, .property = Property::invariant, .message = answer.violation};
    for (std::size_t replica = 0; replica < setting.replicas.size(); ++replica) {
      if (answer.violation.starts_with(name_of(setting, replica) + " reads "))
        failure.replicas.push_back(replica);
    }
    return failure;
  }

  std::vector<Value> values;
  values.reserve(answer.values.size());
  for (const Value& value : answer.values) values.push_back(comparable(value));
  if (auto failure = divergence(setting, trace, values)) return failure;

  for (std::size_t replica = 0; applies_spec() && replica < values.size(); ++replica) {
    const Value& value = values[replica];
    auto breach = breach_in(*this, {setting, trace, replica, value, no_interleaving});
    if (!breach) continue;
    return Failure{.trace = trace,
                   .property = Property::spec,
                   .replicas = {replica},
                   .message = fmt::format(
                       "{} has seen {} and reads {}, but {}", name_of(setting, replica),
                       listed(trace.knowledge(), trace.knowledge().seen[replica]),
                       shown_beside(value, breach->expected.value_or(Value())), breach->message),
                   .expected = std::move(breach->expected)};
  }
  return std::nullopt;
}

}  // namespace joinery::checker
