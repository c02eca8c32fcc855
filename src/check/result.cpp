#include "check/result.hpp"

#include <fmt/format.h>

namespace joinery::checker {
namespace {

std::string list_json(const std::vector<Value>& values) {
  std::string json = "[";
  for (const Value& value : values) json.append(json.size() > 1 ? ", " : "").append(value.text());
  return json + "]";
}

}  // namespace

std::string_view report_key(const Setting& setting) {
  const Type* type = type_of(setting);
  return type == nullptr ? "" : type->report;
}

std::string report_in_words(const Setting& setting, const Answer& answer, std::size_t replica) {
  if (answer.reports.empty()) return "";
  std::string_view noun = report_key(setting);
  if (noun != "rights") noun.remove_suffix(1);
  return fmt::format("{} {}", noun, shown(answer.reports[replica], 40));
}

std::string result_json(const Setting& setting, const Answer& answer) {
  if (!answer.has_values()) {
    return fmt::format(R"({{"{}": {}}})",
                       answer.kind == Answer::Kind::error ? "error" : "unsupported",
                       Value::string(answer.message).text());
  }
  std::string json = R"({"values": )" + list_json(answer.values);
  // With no replicas the reports are empty, rather than missing.
  if (!report_key(setting).empty() && answer.reports.size() == answer.values.size()) {
    json += fmt::format(R"(, "{}": {})", report_key(setting), list_json(answer.reports));
  }
  return json + "}";
}

}  // namespace joinery::checker
