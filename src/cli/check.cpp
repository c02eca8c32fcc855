#include "cases/built_in.hpp"
#include "check/checker.hpp"
#include "check/json.hpp"
#include "check/message.hpp"
#include "check/subjects/in_process.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/progress_line.hpp"
#include "cli/subjects.hpp"
#include "report/history_page.hpp"
#include "report/regression_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

namespace joinery::cli {
namespace {

using checker::InputError;

struct Target {
  checker::Subject subject;
  std::string type;  // Empty for one of the user's own.
  checker::Audience audience = checker::Audience::joinery;
  std::vector<std::string> arguments;  // Those that name it again.
};

Target target_of(const CheckArguments& arguments) {
  const std::string& name = arguments.type_or_case;
  if (!arguments.adapter.exec.empty()) {
    if (!name.empty())
      throw InputError("with --exec, give the type as --like " + checker::printable(name));
    return {adapter_subject(arguments.adapter),
            arguments.options.like,
            checker::Audience::anyone,
            {"--exec", arguments.adapter.exec}};
  }
  if (name.empty())
    throw InputError(
        "say what to check: a type, a case with --stage, or an adapter with --exec (see --help)");
  if (arguments.stage.empty()) {
    if (std::ranges::count(cases::kBuiltInCases, name) > 0 || name.ends_with(".json")) {
      throw InputError(
          "a case is checked one stage at a time: add --stage failure, attempt or repair");
    }
    return {checker::in_process(checker::type_named(name).make),
            name,
            checker::Audience::joinery,
            {name}};
  }
  const cases::Case loaded = cases::load_case(name);
  const cases::Stage& stage = loaded.stage(arguments.stage);
  Target target{stage_subject(stage, arguments.adapter),
                std::string(loaded.type->name),
                checker::Audience::joinery,
                {name, "--stage", stage.name}};
  if (!stage.make) target.arguments.emplace_back("--allow-exec");
  return target;
}

std::string subject_name(const CheckArguments& arguments) {
  if (!arguments.adapter.exec.empty()) return arguments.adapter.exec;
  if (arguments.stage.empty()) return "Joinery's " + arguments.type_or_case;
  return fmt::format("{}, stage {}", arguments.type_or_case, arguments.stage);
}

std::string contents_of(const std::string& path) {
  return checker::at_place(place_of(path), [&] {
    std::string text = checker::read_input(path, std::size_t{16} << 20U);
    checker::parse_json(text);  // Here a syntax error can still name its file.
    return text;
  });
}

checker::Outcome search(const checker::Plan& plan, const checker::Subject& subject) {
  checker::Progress progress;
  const ProgressLine line(progress);
  return run_check(plan, subject, progress);
}

}  // namespace

Exit check(const CheckArguments& arguments) {
  const Target target = target_of(arguments);
  CheckOptions options = arguments.options;
  options.like = target.type;
  const std::string ops_file = options.ops.starts_with('@') ? options.ops.substr(1) : "";
  for (const std::string& output : {arguments.save, arguments.html, arguments.test}) {
    check_output(output, ops_file);
    check_output(output, options.replay);
  }
  if (options.ops.starts_with('@')) options.ops = contents_of(ops_file);
  if (!options.replay.empty()) options.replay = contents_of(options.replay);

  report::RegressionTest test{.subject = target.arguments};
  if (!options.spec) test.subject.emplace_back("--no-spec");
  if (options.no_interleaving) test.subject.emplace_back("--no-interleaving");
  if (arguments.adapter.timeout != checker::kDefaultTimeoutSeconds)
    test.subject.push_back(fmt::format("--timeout={}", arguments.adapter.timeout));
  if (!arguments.test.empty())
    (void)test.file(arguments.test);  // Refuses a language now, not after.

  const checker::Plan plan(std::move(options), target.audience);
  const checker::Outcome outcome = search(plan, target.subject);
  test.scenario = outcome.scenario();

  std::cout << (arguments.json ? outcome.json() + "\n" : outcome.report());
  if (!arguments.html.empty())
    write_file(arguments.html, report::outcome_page(outcome, subject_name(arguments)));
  if (!outcome.counterexample) return outcome.unfinished() ? Exit::unfinished : Exit::holds;

  if (!arguments.json && !plan.replay)
    std::cout << "\nAs a regression test (--test FILE writes one):\n  " << test.command() << '\n';
  if (!arguments.save.empty()) write_file(arguments.save, test.scenario + "\n");
  if (!arguments.test.empty()) write_script(arguments.test, test.file(arguments.test));
  return Exit::failed;
}

}  // namespace joinery::cli
