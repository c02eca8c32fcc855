#include "check/scenario_parser.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "check/patterns.hpp"
#include "check/signatures.hpp"
#include "check/types/type.hpp"
#include "check/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace joinery::checker {
namespace {

bool is_common_event(std::string_view name) {
  return name == "sync" || name == "send" || name == "deliver" || name == "restart";
}

void expect_at_most(const Json& list, std::size_t limit, std::string_view item) {
  if (list.size() <= limit) return;
  throw InputError(fmt::format("{} are more than the limit of {}", counted(list.size(), item),
                               fmt::group_digits(limit)));
}

// Thrown on finding that a scenario's "list", "text" or "tree" is a type of the user's own.
struct Namesake {};

bool is_offset(std::span<const Value> arguments) {
  const std::optional<long double> offset =
      arguments.size() == 1 ? arguments[0].as_number() : std::nullopt;
  return offset && *offset == std::trunc(*offset) && std::abs(*offset) <= kMaxOffset.count();
}

void check_offset(std::span<const Value> arguments) {
  if (is_offset(arguments)) return;
  throw InputError(fmt::format(
      R"(a clock is set by ["clock", replica, ms], to a whole number of at most {} either way)",
      fmt::group_digits(kMaxOffset.count())));
}

// Calls `parse` for each item, and says at which it fails.
void parse_each(const Json& list, std::string_view name, auto parse) {
  std::size_t index = 0;
  try {
    for (; index < list.size(); ++index) parse(list[index]);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}[{}]: {}", name, index, error.what()));
  }
}

class EventParser {
 public:
  EventParser(Setting& setting, Audience audience)
      : setting_(setting),
        audience_(audience),
        type_(audience == Audience::joinery ? &type_named(setting.type) : type_of(setting)) {
    for (const Value& name : setting.replicas) add_replica(name.as_string());
  }

  void add_replica(const std::string& name) {
    if (!numbers_.emplace(name, static_cast<std::uint16_t>(names_.size())).second) {
      throw InputError(fmt::format("the name {} is repeated", in_quotes(name)));
    }
    names_.push_back(name);
  }

  Event parse_event(const Json& event, History& earlier) {
    const std::string& name = name_in(event);
    if (name == "sync" || name == "send") {
      if (event.size() != 3) refuse_size(event, 3, fmt::format("[\"{}\", from, to]", name));
      const std::uint16_t source = replica(event[1]);
      return {.kind = Event::Kind::sync,
              .spelled_send = name == "send",
              .replica = replica(event[2]),
              .operand = source};
    }
    if (name == "deliver") {
      if (event.size() != 3) refuse_size(event, 3, "[\"deliver\", index, to]");
      const std::uint32_t update = delta_at(event[1], earlier);
      return {.kind = Event::Kind::deliver, .replica = replica(event[2]), .operand = update};
    }
    if (name == "restart") {
      if (event.size() != 2) refuse_size(event, 2, "[\"restart\", replica]");
      return {.kind = Event::Kind::restart, .replica = replica(event[1])};
    }
    const auto number = static_cast<std::uint32_t>(setting_.updates.size());
    const bool is_clock = name == kClock && type_ != nullptr;
    if (!is_clock) check_update(event);
    const Update& update = setting_.updates.emplace_back(update_in(event, 2));
    if (is_clock) check_offset(update.arguments);
    return {.kind = is_clock ? Event::Kind::clock : Event::Kind::update,
            .replica = replica(event[1]),
            .operand = number};
  }

  void parse_op(const Json& op) {
    const std::string& name = name_in(op);
    if (is_common_event(name) || (name == kClock && type_ != nullptr)) {
      throw InputError(op[0].dump() + " is not an update; the search adds such events itself");
    }
    if (name == kClock) setting_.skew = false;
    if (type_ == nullptr) {
      add_op(update_in(op, 1));
    } else if (type_->document != nullptr && op.size() == 1) {
      std::ignore = signature_of(*type_, name, /*among_events=*/false);
      for (const std::string_view list : {type_->default_ops, type_->optional_ops}) {
        const Json usual_ops = parse_json(list);
        for (const Json& usual : usual_ops) {
          if (usual[0] == name) parse_op(usual);
        }
      }
    } else {
      add_op(pattern_in(*type_, op, audience_, replica_check()));
    }
  }

 private:
  static const std::string& name_in(const Json& event) {
    if (expect_array(event, "an event").empty()) throw InputError("an event cannot be empty");
    return expect_string(event[0], "an event's name");
  }

  // Other code may make a further delta when it receives a message. Joinery's own never does.
  std::uint32_t delta_at(const Json& json, History& earlier) const {
    const Value written(json);
    const std::uint64_t index = written.as_unsigned().value_or(earlier.size());
    if (index < earlier.size() && earlier[index].is_message() && audience_ == Audience::anyone) {
      earlier[index].has_further = true;
    } else if (index >= earlier.size() || earlier[index].kind != Event::Kind::update) {
      throw InputError(
          fmt::format("{} is not the index, from 0, of an earlier update", shown(written, 40)));
    }
    return static_cast<std::uint32_t>(index);
  }

  std::uint16_t replica(const Json& json) const {
    const std::string& name = expect_string(json, "a replica's name");
    const auto found = numbers_.find(name);
    if (found == numbers_.end()) throw unknown("replica", name, names_);
    return found->second;
  }

  ReplicaCheck replica_check() const {
    return [this](const Json& name) { replica(name); };
  }

  void check_update(const Json& event) const {
    if (type_ != nullptr) {
      if (audience_ == Audience::anyone && type_->document != nullptr &&
          is_foreign(*type_, name_in(event)))
        throw Namesake();
      check_arguments(*type_, event, audience_, replica_check());
    } else if (event.size() < 2) {
      throw InputError("an update names its replica: [name, replica, arguments...]");
    }
  }

  void add_op(Update update) {
    update.is_pattern = update.is_pattern || std::ranges::any_of(update.arguments, has_fresh);
    const auto is_same = [&](const Update& other) {
      return other.name == update.name && other.arguments == update.arguments;
    };
    if (!update.is_pattern || std::ranges::none_of(setting_.updates, is_same))
      setting_.updates.push_back(std::move(update));
  }

  Setting& setting_;
  Audience audience_;
  const Type* type_;  // Null for a type of the user's own.
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::uint16_t> numbers_;
};

// A scenario whose events come one at a time.
class ScenarioParser {
 public:
  ScenarioParser(const Json& members, Setting setting, Audience audience)
      : scenario_{.setting = std::move(setting)}, parser_(scenario_.setting, audience) {
    const Json& replicas = expect_array(member(members, "replicas"), "\"replicas\"");
    expect_at_most(replicas, kMaxReplicas, "replica");
    parse_each(replicas, "replicas", [&](const Json& name) {
      parser_.add_replica(expect_string(name, "a replica's name"));
      scenario_.setting.replicas.emplace_back(name);
    });
  }

  void add(const Json& event) {
    History& events = scenario_.events;
    try {
      if (events.size() == kMaxEvents) {
        throw InputError(fmt::format("the limit is {} events", fmt::group_digits(kMaxEvents)));
      }
      events.push_back(parser_.parse_event(event, events));
    } catch (const InputError& error) {
      throw InputError(fmt::format("events[{}]: {}", events.size(), error.what()));
    }
  }

  Scenario finish(const Json& members) {
    for (const Json& event : expect_array(member(members, "events"), "\"events\"")) add(event);
    if (type_of(scenario_.setting) == nullptr) decide_what_clock_is(members.value("skew", Json()));
    return std::move(scenario_);
  }

 private:
  void decide_what_clock_is(const Json& skew) {
    Setting& setting = scenario_.setting;
    const auto cannot_set_one = [](const Update& update) {
      return update.name == kClock && !is_offset(update.arguments);
    };
    if (skew.is_boolean()) {
      setting.skew = skew.get<bool>();
    } else if (std::ranges::any_of(setting.updates, cannot_set_one)) {
      setting.skew = false;
    }
    if (setting.skew == true) read_clock_events(scenario_);
  }

  Scenario scenario_;
  EventParser parser_;
};

Scenario scenario_in(std::string_view text, Audience audience, bool is_namesake) {
  std::optional<ScenarioParser> parser;
  const auto started = [&](const Json& members) -> ScenarioParser& {
    if (parser) return *parser;
    const std::string& type = expect_string(member(members, "type"), "\"type\"");
    return parser.emplace(members, Setting{.type = type, .is_namesake = is_namesake}, audience);
  };
  // Keeping every event as JSON would take most of the time and memory of a long replay.
  const auto take = [&](const Json& event, const Json& members) {
    const bool is_ready = parser || (members.contains("type") && members.contains("replicas"));
    if (is_ready) started(members).add(event);
    return is_ready;
  };
  const Json json = parse_json(text, HugeIntegers::refuse, take);
  return started(expect_object(json, "a scenario")).finish(json);
}

}  // namespace

Scenario parse_scenario(std::string_view text, Audience audience) try {
  return scenario_in(text, audience, /*is_namesake=*/false);
} catch (const Namesake&) {
  return scenario_in(text, audience, /*is_namesake=*/true);
}

Scenario parse_scenario(const Json& json, const std::string& type, Audience audience) {
  return ScenarioParser(json, {.type = type}, audience).finish(json);
}

void read_clock_events(Scenario& scenario) {
  for (std::size_t index = 0; index < scenario.events.size(); ++index) {
    Event& event = scenario.events[index];
    if (event.kind != Event::Kind::update) continue;
    const Update& update = scenario.setting.update(event.operand);
    if (update.name != kClock) continue;
    at_place(fmt::format("events[{}]", index), [&] { check_offset(update.arguments); });
    event.kind = Event::Kind::clock;
  }
}

void parse_ops(const Json& json, Audience audience, Setting& setting) {
  if (!json.is_array() || json.empty() || !json[0].is_array()) {
    throw InputError(R"(must be a list of updates, such as [["inc", 1], ["reset"]])");
  }
  expect_at_most(json, kMaxOps, "update");
  EventParser parser(setting, audience);
  parse_each(json, "ops", [&](const Json& op) { parser.parse_op(op); });
}

}  // namespace joinery::checker
