#include "check/plan.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "check/search/state_search.hpp"
#include "check/specs/sequence_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

template <class Number>
void expect_between(std::string_view option, Number value, Number lowest, Number highest) {
  if (value >= lowest && value <= highest) return;
  throw InputError(
      fmt::format("--{} must be from {} to {}, not {}", option, lowest, highest, value));
}

void check_ranges(const CheckOptions& options) {
  expect_between<std::size_t>("replicas", options.replicas, 1, kMaxCheckedReplicas);
  expect_between<std::size_t>("depth", options.depth.value_or(0), 0, kMaxHistory);
  expect_between<std::size_t>("jobs", options.jobs, 1, 256);
  // Past this, the numbers of states could run out before the memory did.
  expect_between<std::size_t>("memory", options.memory, 1, 32'768);
  expect_between<double>("seconds", options.seconds.value_or(1), 0.001, 1e8);
  if (options.delivery.empty()) throw InputError("--delivery needs a mode");
}

Setting search_setting(const CheckOptions& options, const Type* type, Audience audience) {
  Setting setting{.type = std::string(type == nullptr ? kCustomType : type->name)};
  for (unsigned i = 0; i < options.replicas; ++i) {
    setting.replicas.push_back(Value::string(std::string(1, static_cast<char>('a' + i))));
  }
  if (!options.ops.empty()) {
    at_place("--ops", [&] { parse_ops(parse_json(options.ops), audience, setting); });
  } else if (type == nullptr) {
    throw InputError("say what the subject is: --like TYPE, or --ops for a type of your own");
  } else {
    Json ops = parse_json(type->default_ops);
    // A lone replica has no "b" to name.
    const auto names_b = [](const Json& op) { return std::ranges::count(op, "b") > 0; };
    if (options.replicas == 1) std::erase_if(ops.get_ref<Json::array_t&>(), names_b);
    parse_ops(ops, audience, setting);
  }
  if (options.skew && setting.skew == false)
    throw InputError(R"(--skew sets clocks by an event named "clock", so no update can be)");
  if (options.skew && type == nullptr) setting.skew = true;
  return setting;
}

// The strictest mode in which the history's deliveries can happen.
Delivery delivery_of(const Scenario& scenario) {
  Knowledge knowledge(scenario.setting.replicas.size());
  for (std::size_t index = 0; index < scenario.events.size(); ++index) {
    const Event& event = scenario.events[index];
    if (event.kind == Event::Kind::deliver &&
        !knowledge.may_deliver(Delivery::causal, knowledge.place_of(event.operand),
                               event.replica)) {
      return Delivery::any;
    }
    knowledge.apply(event, index);
  }
  const bool delivers = std::ranges::count(scenario.events, Event::Kind::deliver, &Event::kind) > 0;
  return delivers ? Delivery::causal : Delivery::state;
}

Scenario replayed_scenario(const CheckOptions& options, Audience audience) {
  Scenario scenario = parse_scenario(options.replay, audience);
  if (!options.like.empty() &&
      (options.like != scenario.setting.type || scenario.setting.is_namesake)) {
    throw InputError(
        fmt::format("the scenario's type is {}{}, not {}", in_quotes(scenario.setting.type),
                    scenario.setting.is_namesake ? " with other updates" : "", options.like));
  }
  if (scenario.events.size() > kMaxHistory) {
    throw InputError(fmt::format("a history to check has at most {} events", kMaxHistory));
  }
  if (options.skew && type_of(scenario.setting) == nullptr && !scenario.setting.skew) {
    scenario.setting.skew = true;
    read_clock_events(scenario);
  }
  return scenario;
}

void check_no_interleaving(const Rules& rules) {
  if (!rules.no_interleaving) return;
  if (dynamic_cast<const SequenceSpec*>(rules.document()) == nullptr)
    throw InputError("--no-interleaving is for the types list and text");
  if (!rules.spec)
    throw InputError("--no-interleaving adds to the spec, which --no-spec leaves out");
}

}  // namespace

Plan::Plan(CheckOptions given, Audience given_audience)
    : options(std::move(given)), audience(given_audience) {
  check_ranges(options);
  const Type* type = options.like.empty() ? nullptr : &type_named(options.like);
  if (!options.replay.empty()) {
    const Scenario scenario =
        at_place("--replay", [&] { return replayed_scenario(options, audience); });
    modes.push_back(
        {.setting = scenario.setting,
         .type = type_of(scenario.setting),
         .delivery = delivery_of(scenario),
         .restarts = std::ranges::count(scenario.events, Event::Kind::restart, &Event::kind) > 0,
         .skew = std::ranges::count(scenario.events, Event::Kind::clock, &Event::kind) > 0,
         .spec = options.spec,
         .no_interleaving = options.no_interleaving});
    check_no_interleaving(modes.back());
    replay = scenario.events;
    return;
  }
  const Setting setting = search_setting(options, type, audience);
  for (const Delivery delivery : options.delivery) {
    if (std::ranges::count(modes, delivery, &Rules::delivery) > 0) continue;
    modes.push_back({.setting = setting,
                     .type = type,
                     .delivery = delivery,
                     .restarts = options.restarts,
                     .skew = options.skew,
                     .spec = options.spec,
                     .no_interleaving = options.no_interleaving});
    check_no_interleaving(modes.back());
  }
  has_default_seconds = !options.seconds && !options.depth;
  if (has_default_seconds) options.seconds = kDefaultSeconds;
  if (!options.runs && options.depth) options.runs = 0;
  if (options.depth == 0 && options.runs == 0)
    throw InputError("--depth 0 tries nothing unless --runs is above 0");
}

}  // namespace joinery::checker
