#include "report/case_table.hpp"

#include "check/message.hpp"
#include "check/result.hpp"
#include "report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace joinery::report {
namespace {

using checker::printable;

// How the result differs from what is expected.
std::string wrong_ending(const cases::Observation& seen) {
  if (!seen.actual.has_values()) return seen.actual.message;
  const checker::Setting& setting = seen.fixture->scenario.setting;
  std::vector<std::string> wrong;
  for (std::size_t replica = 0; replica < setting.replicas.size(); ++replica) {
    const std::string how =
        cases::difference(setting, seen.actual, seen.fixture->expected, replica);
    if (!how.empty()) wrong.push_back(name_of(setting, replica) + " " + how);
  }
  return fmt::format("at the end {}", fmt::join(wrong, "; "));
}

void add_fixture(TextTable& table, const cases::Observation& seen) {
  std::istringstream ending(seen.passed ? "" : wrong_ending(seen));
  std::string line = departure_in_words(seen);
  if (line.empty()) std::getline(ending, line);
  const char* outcome = seen.passed ? "pass" : "FAIL";
  if (seen.actual.kind == checker::Answer::Kind::unsupported) outcome = "skipped";
  table.add(
      {std::to_string(seen.fixture->variant), printable(seen.fixture->check, 60), outcome, line});
  while (std::getline(ending, line)) table.add({"", "", "", "  " + line});
}

void add_record(TextTable& table, const cases::Fixture& fixture, const std::string& stage) {
  const auto recorded = fixture.observed.find(stage);
  const auto& wanted = recorded == fixture.observed.end() ? fixture.expected : recorded->second;
  table.add({"", "", "",
             "  the case records " + printable(result_json(fixture.scenario.setting, wanted))});
}

void print_stage(std::ostream& out, const cases::StageRun& run, Standard standard) {
  const bool by_record = standard == Standard::the_record;
  out << fmt::format("\n{}: {}", run.stage->name, tally(run));
  if (by_record && !run.passed()) out << (run.as_recorded() ? ", as the case records" : "");
  if (by_record && !run.as_recorded()) out << ", which is NOT what the case records";
  out << '\n';
  if (!run.stage->summary.empty()) out << "  " << printable(run.stage->summary, 400) << '\n';
  if (run.passed() && (!by_record || run.as_recorded())) return;

  out << '\n';
  TextTable table(out, "  ");
  table.add({"variant", "fixture", "outcome", "where it leaves the contract"});
  for (const cases::Observation& seen : run.observations) {
    const bool is_fine = by_record ? seen.as_recorded : seen.passed;
    if (is_fine && seen.fixture->variant != run.observations.front().fixture->variant) continue;
    add_fixture(table, seen);
    if (by_record && !is_fine) add_record(table, *seen.fixture, run.stage->name);
  }
  table.flush();
}

}  // namespace

void print_case(std::ostream& out, const cases::Case& verified,
                std::span<const cases::StageRun> runs, Standard standard) {
  out << fmt::format("{} ({}){}\n", printable(verified.id), verified.type->name,
                     verified.title.empty() ? "" : ": " + printable(verified.title));
  for (const cases::StageRun& run : runs) print_stage(out, run, standard);
}

std::string tally(const cases::StageRun& run) {
  std::set<std::uint64_t> variants;
  for (const cases::Observation& seen : run.observations) variants.insert(seen.fixture->variant);
  std::string text = fmt::format(
      "passes {} of {}", std::ranges::count(run.observations, true, &cases::Observation::passed),
      checker::counted(run.observations.size(), "fixture"));
  if (variants.size() > 1) text += fmt::format(" in {} variants", variants.size());
  if (run.skipped > 0) text += fmt::format(" ({} skipped as unsupported)", run.skipped);
  if (run.lacked_reports) {
    text += fmt::format(" (by values alone: it gives no {})",
                        report_key(run.observations.front().fixture->scenario.setting));
  }
  return text;
}

std::string departure_in_words(const cases::Observation& seen) {
  if (!seen.departure) return "";
  const auto& [setting, events] = seen.fixture->scenario;
  return fmt::format("#{} {}: {} {}", seen.departure->event,
                     describe(setting, events[seen.departure->event]),
                     name_of(setting, seen.departure->replica), seen.departure->how);
}

}  // namespace joinery::report
