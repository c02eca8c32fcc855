#include "report/trace_table.hpp"

#include "check/result.hpp"

namespace joinery::report {

TraceTable::TraceTable(std::ostream& out, const checker::Setting& setting)
    : setting_(setting), table_(out, "") {
  std::vector<std::string> header{"#", "event"};
  for (std::size_t replica = 0; replica < setting.replicas.size(); ++replica) {
    header.push_back(name_of(setting, replica));
  }
  table_.add(std::move(header));
}

void TraceTable::add(std::size_t index, const checker::Event& event, const checker::Answer& after) {
  std::vector<std::string> row{std::to_string(index), describe(setting_, event)};
  for (std::size_t replica = 0; replica < after.values.size(); ++replica) {
    const std::string report = report_in_words(setting_, after, replica);
    row.push_back(shown(after.values[replica], 60) + (report.empty() ? "" : " (" + report + ")"));
  }
  if (!after.has_values())
    row.emplace_back(after.kind == checker::Answer::Kind::error ? "fails" : "unsupported");
  table_.add(std::move(row));
}

}  // namespace joinery::report
