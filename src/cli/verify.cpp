#include "cases/built_in.hpp"
#include "cases/bundle.hpp"
#include "cases/verification.hpp"
#include "check/message.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/subjects.hpp"
#include "report/case_page.hpp"
#include "report/case_table.hpp"

#include <algorithm>
#include <iostream>

namespace joinery::cli {
namespace {

bool names_one_subject(const VerifyArguments& arguments) {
  return !arguments.stage.empty() || !arguments.adapter.exec.empty();
}

void check_usage(const VerifyArguments& arguments) {
  const bool is_for_one_case =
      arguments.json || !arguments.html.empty() || !arguments.bundle.empty();
  if (is_for_one_case && arguments.cases.size() != 1) {
    throw checker::InputError(
        "--json, --html and --bundle are for one case; name it, as in: joinery verify FA-74891");
  }
  if (arguments.json && !names_one_subject(arguments)) {
    throw checker::InputError("--json is for one stage; add --stage or --exec");
  }
  if (is_for_one_case) check_output(arguments.html, arguments.cases.front());
}

void write_bundle(const std::filesystem::path& folder, const cases::Case& bundled) {
  for (const cases::File& file : cases::bundle(bundled)) {
    std::error_code ignored;  // Writing the file will name the cause.
    create_directories((folder / file.path).parent_path(), ignored);
    write_file(folder / file.path, file.text);
  }
}

bool verify_case(const cases::Case& verified, const VerifyArguments& arguments) {
  std::vector<cases::StageRun> runs;
  const cases::Stage external{.name = "adapter", .summary = arguments.adapter.exec};
  const auto run_on = [&](const cases::Stage& stage, const checker::Subject& subject) {
    runs.push_back(run_stage(verified, stage, subject, arguments.variant));
  };
  if (!arguments.adapter.exec.empty()) {
    run_on(external, adapter_subject(arguments.adapter));
  } else {
    const std::span stages = arguments.stage.empty()
                                 ? std::span(verified.stages)
                                 : std::span(&verified.stage(arguments.stage), 1);
    for (const cases::Stage& stage : stages) run_on(stage, stage_subject(stage, arguments.adapter));
  }

  const bool by_contract = names_one_subject(arguments);
  if (arguments.json) {
    std::cout << runs.front().json() << '\n';
    if (runs.front().skipped > 0 || runs.front().lacked_reports)
      std::cerr << "The adapter " << report::tally(runs.front()) << ".\n";
  } else {
    report::print_case(std::cout, verified, runs,
                       by_contract ? report::Standard::the_contract : report::Standard::the_record);
    std::cout << '\n';
  }
  if (!arguments.html.empty()) write_file(arguments.html, report::case_page(verified, runs));
  if (!arguments.bundle.empty()) write_bundle(arguments.bundle, verified);
  return std::ranges::all_of(
      runs, by_contract ? &cases::StageRun::passed : &cases::StageRun::as_recorded);
}

}  // namespace

Exit verify(const VerifyArguments& arguments) {
  check_usage(arguments);
  std::vector<cases::Case> loaded;
  for (const std::string& name : arguments.cases.empty() ? cases::kBuiltInCases : arguments.cases) {
    loaded.push_back(cases::load_case(name));
  }
  bool holds = true;
  for (const cases::Case& verified : loaded) holds &= verify_case(verified, arguments);

  if (names_one_subject(arguments)) {
    if (!arguments.json)
      std::cout << (holds ? "PASS: every fixture passes\n" : "FAIL: some fixtures fail\n");
  } else {
    std::cout << (holds ? "PASS: each repair passes, and each faulty stage returns just what its "
                          "case records\n"
                        : "FAIL: some results are not what their case records\n");
  }
  return holds ? Exit::holds : Exit::failed;
}

}  // namespace joinery::cli
