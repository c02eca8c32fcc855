#include "check/scenario_parser.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "check/types/type.hpp"

#include <fmt/format.h>

#include <algorithm>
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

[[noreturn]] void refuse_size(const Json& event, std::size_t size, std::string_view form) {
  throw InputError(fmt::format("wrong number of arguments: {} takes {}, as in {}, but has {}",
                               event[0].dump(), size - 1, form, event.size() - 1));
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
        type_(audience == Audience::joinery ? &type_named(setting.type) : find_type(setting.type)) {
    for (const Value& name : setting.replicas) add_replica(name.as_string());
  }

  void add_replica(const std::string& name) {
    if (!numbers_.emplace(name, static_cast<std::uint16_t>(names_.size())).second) {
      throw InputError(fmt::format("the name {} is repeated", in_quotes(name)));
    }
    names_.push_back(name);
  }

  Event parse_event(const Json& event, const History& earlier) {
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
      const std::uint32_t update = update_at(event[1], earlier);
      return {.kind = Event::Kind::deliver, .replica = replica(event[2]), .operand = update};
    }
    if (name == "restart") {
      if (event.size() != 2) refuse_size(event, 2, "[\"restart\", replica]");
      return {.kind = Event::Kind::restart, .replica = replica(event[1])};
    }
    const auto number = static_cast<std::uint32_t>(setting_.updates.size());
    add_update(event, /*has_replica=*/true);
    return {.kind = Event::Kind::update, .replica = replica(event[1]), .operand = number};
  }

  void parse_op(const Json& op) {
    if (is_common_event(name_in(op))) {
      throw InputError(op[0].dump() + " is not an update; the search adds such events itself");
    }
    add_update(op, /*has_replica=*/false);
  }

 private:
  static const std::string& name_in(const Json& event) {
    if (expect_array(event, "an event").empty()) throw InputError("an event cannot be empty");
    return expect_string(event[0], "an event's name");
  }

  static std::uint32_t update_at(const Json& json, const History& earlier) {
    const Value written(json);
    const std::optional<std::uint64_t> index = written.as_unsigned();
    if (!index || *index >= earlier.size() || earlier[*index].kind != Event::Kind::update) {
      throw InputError(
          fmt::format("{} is not the index, from 0, of an earlier update", shown(written, 40)));
    }
    return static_cast<std::uint32_t>(*index);
  }

  std::uint16_t replica(const Json& json) const {
    const std::string& name = expect_string(json, "a replica's name");
    const auto found = numbers_.find(name);
    if (found == numbers_.end()) throw unknown("replica", name, names_);
    return found->second;
  }

  void add_update(const Json& event, bool has_replica) {
    const std::size_t first = has_replica ? 2 : 1;
    Update update{.name = name_in(event), .arguments = {}};
    if (type_ != nullptr) {
      check_arguments(event, signature(update.name, has_replica), first);
    } else if (event.size() < first) {
      throw InputError("an update names its replica: [name, replica, arguments...]");
    }
    for (std::size_t i = first; i < event.size(); ++i) update.arguments.emplace_back(event[i]);
    setting_.updates.push_back(std::move(update));
  }

  const Signature& signature(const std::string& name, bool among_events) const {
    const auto found = std::ranges::find(type_->updates, name, &Signature::name);
    if (found != type_->updates.end()) return *found;
    std::vector<std::string> known;
    for (const Signature& update : type_->updates) known.emplace_back(update.name);
    if (among_events) known.insert(known.end(), {"sync", "send", "deliver", "restart"});
    throw unknown(fmt::format("{} {}", type_->name, among_events ? "event" : "update"), name,
                  known);
  }

  void check_arguments(const Json& event, const Signature& signature, std::size_t first) const {
    if (event.size() != first + signature.arguments.size()) {
      constexpr std::array kWords{", value", ", amount", ", key", ", to"};
      std::string form = fmt::format("[\"{}\"{}", signature.name, first == 2 ? ", replica" : "");
      for (const Argument kind : signature.arguments)
        form += kWords.at(static_cast<std::size_t>(kind));
      refuse_size(event, first + signature.arguments.size(), form + "]");
    }
    for (std::size_t i = first; i < event.size(); ++i) {
      const Argument kind = signature.arguments[i - first];
      if (kind == Argument::amount) check_amount(event[i]);
      if (kind == Argument::key) expect_string(event[i], "a key");
      if (kind == Argument::replica) replica(event[i]);
    }
  }

  void check_amount(const Json& json) const {
    if (json.is_number_unsigned() || (json.is_number() && audience_ == Audience::anyone)) return;
    const Value amount(json);
    if (amount.as_unsigned()) return;
    const auto cause = [&] {
      if (!json.is_number()) return "is not a number";
      if (json.get<double>() < 0) return "is negative";
      return json.get<double>() < 0x1p64 ? "is fractional" : "would overflow";
    };
    throw InputError(fmt::format("the amount {} {}; it must be an integer from 0 to 2^64 - 1",
                                 shown(amount, 40), cause()));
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
  ScenarioParser(const Json& members, const std::string& type, Audience audience)
      : scenario_{.setting = {.type = type}}, parser_(scenario_.setting, audience) {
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
    return std::move(scenario_);
  }

 private:
  Scenario scenario_;
  EventParser parser_;
};

}  // namespace

Scenario parse_scenario(std::string_view text, Audience audience) {
  std::optional<ScenarioParser> parser;
  const auto started = [&](const Json& members) -> ScenarioParser& {
    if (parser) return *parser;
    return parser.emplace(members, expect_string(member(members, "type"), "\"type\""), audience);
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

Scenario parse_scenario(const Json& json, const std::string& type, Audience audience) {
  return ScenarioParser(json, type, audience).finish(json);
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
