#include "check/subjects/adapter_answer.hpp"

#include "check/json.hpp"
#include "check/result.hpp"

#include <fmt/format.h>

namespace joinery::checker {
namespace {

const Json& one_per_replica(const Json& answer, const std::string& key, std::size_t replicas) {
  const Json& list = answer.at(key);
  if (list.is_array() && list.size() == replicas) return list;
  throw InputError(fmt::format(
      "the adapter gave the wrong number of {}: there must be an array of one for each of {}, "
      "but it answered {}",
      key, counted(replicas, "replica"), shown(Value(answer))));
}

// The text under the key, on as many lines as it has.
std::optional<std::string> cause_under(const Json& answer, const char* key) {
  const auto cause = answer.find(key);
  if (cause == answer.end() || cause->is_null()) return std::nullopt;
  return printable_lines(cause->is_string() ? cause->get<std::string>() : cause->dump());
}

bool says(const Json& answer, const char* key) {
  const auto flag = answer.find(key);
  return flag != answer.end() && *flag == true;
}

// `extra_key` names the list to take besides the values, if there is one.
Answer answer_in(std::string_view line, std::size_t replicas, const std::string& extra_key) {
  Json json;
  try {
    json = parse_json(line, HugeIntegers::round);
  } catch (const InputError& error) {
    throw stray_line(line, error.what());
  }
  if (auto cause = cause_under(json, "error"))
    return {.kind = Answer::Kind::error, .message = std::move(*cause)};
  if (auto cause = cause_under(json, "unsupported"))
    return {.kind = Answer::Kind::unsupported,
            .is_timed = says(json, "timed"),
            .message = std::move(*cause)};
  if (!json.contains("values")) {
    if (const auto cause = cause_under(json, "setup"))
      throw InputError("the adapter is not set up for this: " + *cause);
    throw stray_line(line, R"(it has no "values", "error" or "unsupported")");
  }
  const auto values_of = [&](const std::string& key) {
    const Json& list = one_per_replica(json, key, replicas);
    return std::vector<Value>(list.begin(), list.end());
  };
  Answer answer{.is_timed = says(json, "timed"),
                .can_fork = says(json, "steps"),
                .has_further = says(json, "further"),
                .values = values_of("values")};
  if (auto violation = cause_under(json, "violation"); violation && json["violation"] != false)
    answer.violation = std::move(*violation);
  if (extra_key.empty() || !json.contains(extra_key)) return answer;
  if (extra_key != "states") {
    answer.reports = values_of(extra_key);
  } else if (!json["states"].is_null()) {
    for (const Value& state : values_of("states")) answer.states.push_back(state.text());
  }
  return answer;
}

}  // namespace

Answer parse_answer(std::string_view line, const Question& question) {
  std::string key;
  if (question.extra == Extra::states) key = "states";
  if (question.extra == Extra::reports) key = report_key(*question.setting);
  return answer_in(line, question.setting->replicas.size(), key);
}

Answer parse_step_answer(std::string_view line) { return answer_in(line, 1, "states"); }

InputError stray_line(std::string_view line, std::string_view why) {
  return InputError(fmt::format(
      "the adapter wrote a stray line to stdout: {} ({}). Only answers, one to a line, may go "
      "there; log to stderr",
      in_quotes(line), why));
}

}  // namespace joinery::checker
