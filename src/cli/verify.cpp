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

// How the cases have come out.
struct Findings {
  bool holds = true;
  bool lacked_reports = false;
};

void verify_case(const cases::Case& verified, const VerifyArguments& arguments,
                 Findings& findings) {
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
  for (const cases::StageRun& run : runs) {
    findings.holds &= by_contract ? run.passed() : run.as_recorded();
    findings.lacked_reports |= run.lacked_reports;
  }
}

std::string verdict(const Findings& findings, bool by_contract) {
  if (!findings.holds) {
    return by_contract ? "FAIL: not every fixture passes"
                       : "FAIL: some results are not what their case records";
  }
  const std::string pass =
      by_contract
          ? "PASS: every fixture passes"
          : "PASS: each repair passes, and each faulty stage returns just what its case records";
  return findings.lacked_reports ? pass + ", but only values were compared" : pass;
}

}  // namespace

Exit verify(const VerifyArguments& arguments) {
  check_usage(arguments);
  std::vector<cases::Case> loaded;
  for (const std::string& name : arguments.cases.empty() ? cases::kBuiltInCases : arguments.cases) {
    loaded.push_back(cases::load_case(name));
  }
  Findings findings;
  for (const cases::Case& verified : loaded) verify_case(verified, arguments, findings);
  if (!arguments.json) std::cout << verdict(findings, names_one_subject(arguments)) << '\n';
  return findings.holds ? Exit::holds : Exit::failed;
}

}  // namespace joinery::cli
