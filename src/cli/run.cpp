#include "check/json.hpp"
#include "check/message.hpp"
#include "check/result.hpp"
#include "check/scenario_parser.hpp"
#include "check/subjects/in_process.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/subjects.hpp"
#include "report/diagram.hpp"
#include "report/history_page.hpp"
#include "report/trace_table.hpp"

#include <fmt/format.h>

#include <iostream>

namespace joinery::cli {
namespace {

using checker::Answer;

checker::Scenario read_scenario(const RunArguments& arguments) {
  const bool is_external = !arguments.adapter.exec.empty();
  checker::Scenario scenario =
      parse_scenario(checker::read_input(arguments.file),
                     is_external ? checker::Audience::anyone : checker::Audience::joinery);
  const bool is_long = scenario.events.size() > report::kMaxDrawnEvents;
  if (!arguments.html.empty() &&
      (is_long || scenario.setting.replicas.size() > report::kMaxDrawnReplicas)) {
    throw checker::InputError(fmt::format("the limit for --html is {} events and {} replicas",
                                          report::kMaxDrawnEvents, report::kMaxDrawnReplicas));
  }
  // An adapter replays each step from the start.
  if (arguments.trace && is_external && is_long) {
    throw checker::InputError(
        fmt::format("the limit for --trace with --exec is {} events", report::kMaxDrawnEvents));
  }
  return scenario;
}

void print_trace(checker::Session& session, const checker::Scenario& scenario) {
  report::TraceTable table(std::cout, scenario.setting);
  trace(session, scenario.setting, scenario.events, [&](std::size_t index, const Answer& after) {
    table.add(index, scenario.events[index], after);
  });
  table.flush();
}

}  // namespace

Exit run(const RunArguments& arguments) {
  check_output(arguments.html, arguments.file);
  const std::string place = place_of(arguments.file);
  const checker::Scenario scenario =
      checker::at_place(place, [&] { return read_scenario(arguments); });
  const auto& [setting, events] = scenario;
  const bool is_external = !arguments.adapter.exec.empty();
  const auto session = is_external ? adapter_subject(arguments.adapter)()
                                   : checker::in_process(checker::type_named(setting.type).make)();

  const Answer result = replay(*session, setting, events);
  if (result.kind == Answer::Kind::unsupported) {
    throw checker::InputError(place +
                              ": the adapter does not support this scenario: " + result.message);
  }
  if (!result.has_values() && !is_external)
    throw checker::InputError(place + ": " + result.message);

  if (arguments.trace) print_trace(*session, scenario);
  if (!arguments.html.empty()) {
    write_file(arguments.html,
               report::scenario_page(scenario, trace(*session, setting, events), result));
  }
  if (!result.has_values()) {
    std::cerr << "joinery: " << place << ": the subject failed: " << result.message << '\n';
    return Exit::failed;
  }
  std::cout << result_json(setting, result) << '\n';
  return Exit::holds;
}

}  // namespace joinery::cli
