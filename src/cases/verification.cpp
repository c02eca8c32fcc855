#include "cases/verification.hpp"

#include "check/message.hpp"
#include "check/result.hpp"
#include "check/subjects/in_process.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::cases {
namespace {

using checker::Answer;

bool matches(const checker::Setting& setting, const Answer& actual, const Answer& wanted) {
  for (std::size_t replica = 0; replica < actual.values.size(); ++replica) {
    if (!difference(setting, actual, wanted, replica).empty()) return false;
  }
  return actual.has_values();
}

std::optional<Departure> first_departure(const checker::Type& type,
                                         const checker::Scenario& scenario,
                                         const std::vector<Answer>& steps) {
  const std::vector<Answer> contract =
      trace(*checker::in_process(type.make)(), scenario.setting, scenario.events);
  for (std::size_t event = 0; event < std::min(steps.size(), contract.size()); ++event) {
    if (steps[event].kind == Answer::Kind::error) {
      return Departure{.event = event, .replica = scenario.events[event].replica, .how = "fails"};
    }
    if (!steps[event].has_values() || !contract[event].has_values()) continue;
    for (std::size_t replica = 0; replica < steps[event].values.size(); ++replica) {
      std::string how = difference(scenario.setting, steps[event], contract[event], replica);
      if (!how.empty()) return Departure{.event = event, .replica = replica, .how = std::move(how)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string difference(const checker::Setting& setting, const Answer& actual, const Answer& wanted,
                       std::size_t replica) {
  const checker::Shape shape = checker::type_named(setting.type).shape;
  const checker::Value& value = actual.values[replica];
  if (normalized(shape, value) != normalized(shape, wanted.values[replica])) {
    return fmt::format("reads {}, not {}", shown(value, 40), shown(wanted.values[replica], 40));
  }
  if (actual.reports.empty() || wanted.reports.empty() ||
      actual.reports[replica] == wanted.reports[replica])
    return "";
  return fmt::format("has {}, not {}", report_in_words(setting, actual, replica),
                     shown(wanted.reports[replica], 40));
}

StageRun run_stage(const Case& verified, const Stage& stage, const checker::Subject& subject,
                   std::optional<std::uint64_t> variant) {
  StageRun run{.stage = &stage};
  const std::unique_ptr<checker::Session> session = subject();
  for (const Fixture& fixture : verified.fixtures) {
    if (variant && fixture.variant != *variant) continue;
    const auto& [setting, events] = fixture.scenario;
    Observation seen{.fixture = &fixture, .actual = replay(*session, setting, events)};
    const bool is_skipped = seen.actual.kind == Answer::Kind::unsupported;
    if (is_skipped) ++run.skipped;
    const auto recorded = fixture.observed.find(stage.name);
    seen.passed = matches(setting, seen.actual, fixture.expected);
    seen.as_recorded = recorded == fixture.observed.end()
                           ? seen.passed
                           : matches(setting, seen.actual, recorded->second);
    if (!seen.passed && !is_skipped) {
      seen.steps = trace(*session, setting, events);
      seen.departure = first_departure(*verified.type, fixture.scenario, seen.steps);
    }
    run.lacked_reports |=
        seen.actual.has_values() && seen.actual.reports.size() < fixture.expected.reports.size();
    run.observations.push_back(std::move(seen));
  }
  if (run.observations.size() > run.skipped) return run;
  throw checker::InputError(
      run.skipped > 0
          ? fmt::format("the adapter supports no fixture of {}", checker::printable(verified.id))
          : fmt::format("{} has no variant {}", checker::printable(verified.id),
                        variant.value_or(0)));
}

bool StageRun::passed() const { return std::ranges::all_of(observations, &Observation::passed); }

bool StageRun::as_recorded() const {
  return std::ranges::all_of(observations, &Observation::as_recorded);
}

std::string StageRun::json() const {
  std::vector<std::string> items;
  for (const Observation& seen : observations) {
    const checker::Setting& setting = seen.fixture->scenario.setting;
    items.push_back(fmt::format(R"({{"check": {}, "actual": {}, "expected": {}, "passed": {}}})",
                                checker::Value::string(seen.fixture->check).text(),
                                result_json(setting, seen.actual),
                                result_json(setting, seen.fixture->expected), seen.passed));
  }
  return fmt::format(R"({{"observations": [{}], "passed": {}}})", fmt::join(items, ", "), passed());
}

}  // namespace joinery::cases
