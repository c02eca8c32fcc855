#include "cases/case.hpp"

#include "cases/built_in.hpp"
#include "cases/bundle.hpp"
#include "check/json.hpp"
#include "check/message.hpp"
#include "check/scenario_parser.hpp"
#include "check/shell.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::cases {
namespace {

namespace fs = std::filesystem;
using checker::at_place;
using checker::expect_array;
using checker::expect_object;
using checker::expect_string;
using checker::InputError;
using checker::Json;
using checker::member;

constexpr std::size_t kMaxCaseBytes = std::size_t{16} << 20U;
constexpr std::size_t kMaxSourceBytes = std::size_t{1} << 20U;
constexpr std::size_t kMaxSources = 64;
constexpr std::size_t kMaxFixtureEvents = 1000;
constexpr std::size_t kMaxFixtureReplicas = 32;

void expect_keys(const Json& json, std::string_view what, const std::vector<std::string>& keys) {
  checker::expect_only_keys(expect_object(json, what), keys);
}

std::string optional_text(const Json& object, const std::string& key) {
  return object.contains(key) ? expect_string(object[key], checker::in_quotes(key)) : "";
}

std::vector<std::string> optional_texts(const Json& object, const std::string& key) {
  if (!object.contains(key)) return {};
  if (object[key].is_string()) return {object[key].get<std::string>()};
  std::vector<std::string> texts;
  for (const Json& text : expect_array(object[key], checker::in_quotes(key))) {
    texts.push_back(expect_string(text, "each of " + checker::in_quotes(key)));
  }
  return texts;
}

checker::Answer parse_result(const Json& json, const checker::Type& type, std::size_t replicas) {
  const std::string report(type.report);
  expect_keys(json, "a result",
              report.empty() ? std::vector<std::string>{"values"}
                             : std::vector<std::string>{"values", report});
  const auto one_per_replica = [&](const std::string& key) {
    const Json& list = expect_array(member(json, key), checker::in_quotes(key));
    if (list.size() != replicas) {
      throw InputError(fmt::format("\"{}\" must have one entry for each of {}, but has {}", key,
                                   checker::counted(replicas, "replica"), list.size()));
    }
    return std::vector<checker::Value>(list.begin(), list.end());
  };
  checker::Answer result{.values = one_per_replica("values")};
  if (json.contains(report)) result.reports = one_per_replica(report);
  return result;
}

Fixture parse_fixture(const Json& json, const checker::Type& type) {
  expect_keys(json, "a fixture",
              {"variant", "check", "replicas", "events", "expected", "observed"});
  Fixture fixture{
      .check = expect_string(member(json, "check"), "\"check\""),
      .scenario = parse_scenario(json, std::string(type.name), checker::Audience::joinery)};
  const std::size_t replicas = fixture.scenario.setting.replicas.size();
  if (fixture.scenario.events.size() > kMaxFixtureEvents || replicas > kMaxFixtureReplicas) {
    throw InputError(fmt::format("the limit for a fixture is {} events and {} replicas",
                                 kMaxFixtureEvents, kMaxFixtureReplicas));
  }
  fixture.variant = checker::Value(json.value("variant", Json(1))).as_unsigned().value_or(0);
  if (fixture.variant == 0) throw InputError("\"variant\" must be an integer from 1 up");

  const Json& expected = member(json, "expected");
  fixture.expected = at_place("expected", [&] { return parse_result(expected, type, replicas); });
  const Json observed = json.value("observed", Json::object());
  expect_keys(observed, "\"observed\"", {"failure", "attempt"});
  for (const auto& entry : observed.items()) {
    fixture.observed[entry.key()] = at_place(
        "observed." + entry.key(), [&] { return parse_result(entry.value(), type, replicas); });
  }
  return fixture;
}

// A page and a bundle publish their sources, so a case file may name none outside its own folder.
File read_source(const fs::path& folder, const std::string& written) {
  const fs::path path = fs::path(written).lexically_normal();
  check_bundle_path(path.string());
  std::error_code error;
  const fs::path real = fs::weakly_canonical(folder / path, error).lexically_relative(folder);
  if (error || path.is_absolute() || *path.begin() == ".." || real.empty() ||
      *real.begin() == "..") {
    throw InputError("a source must lie within the case file's folder");
  }
  return {.path = path.string(), .text = checker::read_input(folder / path, kMaxSourceBytes)};
}

Stage parse_stage(const Json& json, const std::string& name, const checker::Type& type,
                  const fs::path& folder) {
  expect_keys(json, "a stage", {"summary", "exec", "sources"});
  std::optional<Stage> stage = built_in_stage(type, name);
  const std::vector<std::string> sources = optional_texts(json, "sources");
  if (const std::string command = optional_text(json, "exec"); !command.empty()) {
    stage = {.name = name,
             .command = fmt::format("cd {} || exit 127\n{}", checker::shell_word(folder.string()),
                                    command)};
  } else if (!stage) {
    throw InputError(
        fmt::format("Joinery has no such stage of {}; give its adapter as \"exec\"", type.name));
  } else if (!sources.empty()) {
    throw InputError(R"("sources" are those of an "exec", which is missing)");
  }
  if (sources.size() > kMaxSources)
    throw InputError(fmt::format("the limit is {} sources", kMaxSources));
  for (const std::string& path : sources) {
    stage->sources.push_back(
        at_place(checker::in_quotes(path), [&] { return read_source(folder, path); }));
  }
  stage->summary = optional_text(json, "summary");
  return *stage;
}

Case parse_case(std::string text, const fs::path& folder) {
  const Json json = checker::parse_json(text);
  if (const checker::Value format(expect_object(json, "a case").value("format", Json(1)));
      format.as_unsigned() != 1) {
    throw InputError(
        fmt::format("the case is of format {}, and this Joinery reads format 1", shown(format)));
  }
  expect_keys(json, "a case",
              {"format", "case", "title", "source", "type", "symptom", "root_cause", "repair",
               "contract", "stages", "fixtures"});
  Case parsed{.id = expect_string(member(json, "case"), "\"case\""),
              .title = optional_text(json, "title"),
              .credit = optional_text(json, "source"),
              .type = &checker::type_named(expect_string(member(json, "type"), "\"type\"")),
              .symptom = optional_text(json, "symptom"),
              .root_cause = optional_text(json, "root_cause"),
              .repair = optional_text(json, "repair"),
              .contract = optional_texts(json, "contract"),
              .file_text = std::move(text)};

  for (const Json& fixture : expect_array(member(json, "fixtures"), "\"fixtures\"")) {
    parsed.fixtures.push_back(at_place(fmt::format("fixtures[{}]", parsed.fixtures.size()),
                                       [&] { return parse_fixture(fixture, *parsed.type); }));
  }
  if (parsed.fixtures.empty()) throw InputError("a case needs at least one fixture");

  const Json stages = json.value("stages", Json::object());
  expect_keys(stages, "\"stages\"", kStageNames);
  for (const std::string& name : kStageNames) {
    const auto records = [&](const Fixture& fixture) { return fixture.observed.contains(name); };
    if (name != kRepair && !stages.contains(name) && std::ranges::none_of(parsed.fixtures, records))
      continue;
    parsed.stages.push_back(at_place("stages." + name, [&] {
      return parse_stage(stages.value(name, Json::object()), name, *parsed.type, folder);
    }));
  }
  return parsed;
}

}  // namespace

const Stage& Case::stage(const std::string& name) const {
  const auto found = std::ranges::find(stages, name, &Stage::name);
  if (found != stages.end()) return *found;
  std::vector<std::string> names;
  for (const Stage& stage : stages) names.push_back(stage.name);
  throw checker::unknown("stage", name, names);
}

Case load_case(const std::string& id_or_path) {
  if (std::ranges::count(kBuiltInCases, id_or_path) > 0) {
    return parse_case(std::string(embedded("cases/" + id_or_path + ".json")), {});
  }
  if (std::error_code error; id_or_path.find_first_of("./") == std::string::npos &&
                             id_or_path != "-" && !fs::exists(id_or_path, error)) {
    throw checker::unknown("case", id_or_path, kBuiltInCases);
  }
  return at_place(checker::printable(id_or_path), [&] {
    std::string text = checker::read_input(id_or_path, kMaxCaseBytes);
    return parse_case(std::move(text),
                      fs::weakly_canonical(fs::absolute(id_or_path).parent_path()));
  });
}

}  // namespace joinery::cases
