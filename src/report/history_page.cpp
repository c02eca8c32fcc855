#include "report/history_page.hpp"

#include "check/message.hpp"
#include "check/result.hpp"
#include "report/diagram.hpp"
#include "report/html.hpp"
#include "report/trace_table.hpp"

#include <fmt/format.h>

namespace joinery::report {
namespace {

std::string steps_table(const checker::Setting& setting, const checker::History& events,
                        std::span<const checker::Answer> steps) {
  std::string html = "<div class=\"scroll\"><table>\n<tr><th>#</th><th>Event</th>";
  for (std::size_t replica = 0; replica < setting.replicas.size(); ++replica) {
    html += fmt::format("<th>{}</th>", escaped(name_of(setting, replica)));
  }
  for (std::size_t index = 0; index < steps.size(); ++index) {
    html += fmt::format("</tr>\n<tr><td>{}</td><td><code>{}</code></td>", index,
                        escaped(describe(setting, events[index])));
    for (std::size_t replica = 0; replica < steps[index].values.size(); ++replica) {
      html += fmt::format("<td><code>{}</code></td>",
                          escaped(reading(setting, steps[index], replica, 200)));
    }
  }
  return html + "</tr>\n</table></div>\n";
}

}  // namespace

std::string scenario_page(const checker::Scenario& scenario, std::span<const checker::Answer> steps,
                          const checker::Answer& result) {
  const auto& [setting, events] = scenario;
  return page(
      fmt::format("{}: {}", checker::printable(setting.type),
                  checker::counted(events.size(), "event")),
      fmt::format("{}<h2>Result</h2>\n<pre>{}</pre>\n<h2>After each event</h2>\n{}",
                  diagram(setting, events, steps, {}), escaped(result_json(setting, result)),
                  steps_table(setting, events, steps)));
}

std::string outcome_page(const checker::Outcome& outcome) {
  const checker::Setting& setting = outcome.modes.back().rules->setting;
  const std::string report = fmt::format("<pre>{}</pre>\n", escaped(outcome.report()));
  if (!outcome.counterexample)
    return page(checker::printable(setting.type) + ": no counterexample", report);

  const auto& [failure, quality, steps] = *outcome.counterexample;
  std::vector<Mark> marks;
  for (const std::size_t replica : failure.replicas) {
    marks.push_back(
        {.event = failure.events.size(),
         .replica = replica,
         .text = failure.property == checker::Property::spec ? "not allowed" : "disagrees"});
  }
  if (failure.property == checker::Property::error && !failure.events.empty()) {
    marks.push_back({.event = failure.events.size() - 1,
                     .replica = failure.events.back().replica,
                     .text = "fails"});
  }
  return page(
      fmt::format("{}: a counterexample of {}", checker::printable(setting.type),
                  checker::counted(failure.events.size(), "event")),
      fmt::format(
          "<p class=\"bad\">{}</p>\n{}<h2>After each event</h2>\n{}<h2>Verdict</h2>\n{}<p>{}</p>\n",
          escaped(failure.message), diagram(setting, failure.events, steps, marks),
          steps_table(setting, failure.events, steps), report,
          download_link("Download the scenario", "counterexample.json",
                        outcome.scenario() + "\n")));
}

}  // namespace joinery::report
