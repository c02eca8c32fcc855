#include "report/history_page.hpp"

#include "check/message.hpp"
#include "check/result.hpp"
#include "report/diagram.hpp"
#include "report/diff.hpp"
#include "report/html.hpp"

#include <fmt/format.h>

namespace joinery::report {
namespace {

using checker::Property;

std::vector<Mark> marks_of(const checker::Failure& failure) {
  const checker::History& events = failure.events();
  if (failure.property == Property::error && !events.empty())
    return {{.event = events.size() - 1, .replica = events.back().replica, .text = "fails"}};
  std::vector<Mark> marks;
  marks.reserve(failure.replicas.size());
  for (const std::size_t replica : failure.replicas) {
    marks.push_back(
        {.event = events.size(),
         .replica = replica,
         .text = failure.property == Property::convergence ? "disagrees" : "not allowed"});
  }
  return marks;
}

// The two values that should have been the same, or else the one that is wrong.
std::string difference(const checker::Rules& rules, const checker::Counterexample& found) {
  const checker::Failure& failure = found.failure;
  if (found.steps.empty() || failure.replicas.empty()) return "";
  const auto read_by = [&](std::size_t replica) {
    return std::pair(name_of(rules.setting, replica) + " reads",
                     rules.comparable(found.steps.back().values[replica]));
  };
  const auto [first, one] = read_by(failure.replicas.front());
  if (failure.property != Property::convergence && !failure.expected) {
    return fmt::format("<dl class=\"diff\"><dt>{}</dt><dd>{}</dd></dl>\n", escaped(first),
                       value_html(one));
  }
  const auto [second, other] = failure.expected
                                   ? std::pair(std::string("expected"), *failure.expected)
                                   : read_by(failure.replicas.back());
  return fmt::format("<dl class=\"diff\"><dt>{}</dt><dd>{}</dd>\n<dt>{}</dt><dd>{}</dd></dl>\n",
                     escaped(first), diff_html(one, other, "del"), escaped(second),
                     diff_html(other, one, "ins"));
}

std::string why(const checker::Counterexample& found) {
  std::string html;
  for (const checker::Finding& finding : found.diagnosis) {
    html += fmt::format("<p><b>{}</b></p>\n<ul>", escaped(finding.claim));
    for (const checker::Finding::Read& read : finding.reads)
      html += fmt::format("<li><code>{}</code></li>",
                          escaped(finding.in_words(read, found.failure.events())));
    html += "</ul>\n";
  }
  return html.empty() ? "" : "<h2>Why</h2>\n" + html;
}

}  // namespace

std::string scenario_page(const checker::Scenario& scenario, std::span<const checker::Answer> steps,
                          const checker::Answer& result) {
  const auto& [setting, events] = scenario;
  return page(
      fmt::format("{}: {}", checker::printable(setting.type),
                  checker::counted(events.size(), "event")),
      fmt::format("{}<h2>Result</h2>\n<pre class=\"wraps\">{}</pre>\n",
                  diagram(setting, events, steps, {}), escaped(result_json(setting, result))));
}

std::string outcome_page(const checker::Outcome& outcome, std::string_view subject) {
  const checker::Rules& rules = *outcome.modes.back().rules;
  const std::string type = checker::printable(rules.setting.type);
  const std::string about =
      fmt::format("<p>The subject is <code>{}</code>.</p>\n", escaped(checker::printable(subject)));
  const std::string report =
      fmt::format("<pre class=\"wraps\">{}</pre>\n", escaped(outcome.report()));
  if (!outcome.counterexample) return page(type + ": no counterexample", about + report);

  const checker::Counterexample& found = *outcome.counterexample;
  const checker::History& events = found.failure.events();
  return page(
      fmt::format("{}: a counterexample of {}", type, checker::counted(events.size(), "event")),
      fmt::format(
          "{}<p><span class=\"bad\">Fails ({}):</span> <span class=\"message\">{}</span></p>\n"
          "{}<h2>History</h2>\n{}{}<details><summary>The verdict as text</summary>\n{}"
          "</details>\n<p>{}</p>\n",
          about, name_of(found.failure.property), escaped(found.failure.message),
          difference(rules, found),
          diagram(rules.setting, events, found.steps, marks_of(found.failure)), why(found), report,
          download_link("Download the scenario", "counterexample.json",
                        outcome.scenario() + "\n")));
}

}  // namespace joinery::report
