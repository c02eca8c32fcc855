#include "cli/checker_flags.hpp"

#include "check/rules.hpp"
#include "cli/flags.hpp"

#include <algorithm>
#include <iostream>
#include <thread>

namespace joinery::cli {

std::string_view embedded(std::string_view path);  // NOLINT(*-internal-linkage): generated

namespace {

struct CheckerArguments {
  RunArguments run;
  VerifyArguments verify;
  CheckArguments check;
  std::string language;
};

CLI::Option* add_adapter(CLI::App& app, AdapterArguments& adapter, const std::string& help) {
  CLI::Option* exec = add_text(app, "--exec", "CMD", adapter.exec, help);
  app.add_option("--timeout", adapter.timeout, "Seconds that an adapter's answer may take (5)")
      ->type_name("S");
  return exec;
}

void add_stage(CLI::App& app, std::string& stage, AdapterArguments& adapter, CLI::Option* exec) {
  add_text(app, "--stage", "NAME", stage, "One stage of the case: failure, attempt or repair")
      ->excludes(exec);
  app.add_flag("--allow-exec", adapter.allow_exec, "Run the commands that a case file names");
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App& run = *app.add_subcommand("run", "Replay a scenario, and print its result as JSON");
  add_text(run, "FILE", "", arguments.file, "The scenario; - for standard input")->required();
  run.add_flag("--trace", arguments.trace, "First show every replica after every event");
  add_text(run, "--html", "FILE", arguments.html, "Draw it");
  add_adapter(run, arguments.adapter, "Replay it against an adapter");
  return &run;
}

CLI::App* add_verify(CLI::App& app, VerifyArguments& arguments) {
  CLI::App& verify = *app.add_subcommand("verify", "Run cases' fixtures on their stages");
  verify.add_option("CASE", arguments.cases, "FA-74891, FA-75101 or a case file; none means both")
      ->type_name("");
  CLI::Option* exec =
      add_adapter(verify, arguments.adapter, "Run the fixtures against an adapter instead");
  add_stage(verify, arguments.stage, arguments.adapter, exec);
  add_number(verify, "--variant", arguments.variant, "One variant");
  verify.add_flag("--json", arguments.json, "For one case and one stage: the report as JSON");
  add_text(verify, "--html", "FILE", arguments.html, "Write the case's page");
  add_text(verify, "--bundle", "DIR", arguments.bundle, "Write the case's JSON and sources");
  return &verify;
}

void add_delivery(CLI::App& check, std::vector<Delivery>& modes) {
  static constexpr std::array kAll{Delivery::state, Delivery::any, Delivery::fifo,
                                   Delivery::causal};
  const auto name_of = [](Delivery mode) { return std::string(checker::name_of(mode)); };
  const auto take = [&modes, name_of](const std::vector<std::string>& given) {
    modes.clear();
    for (const std::string& name : given) modes.push_back(*std::ranges::find(kAll, name, name_of));
  };
  std::vector<std::string> names;
  std::ranges::transform(kAll, std::back_inserter(names), name_of);
  check
      .add_option_function<std::vector<std::string>>(
          "--delivery", take, "state (the default), any, fifo or causal; may be repeated")
      ->type_name("MODE")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(one_of("mode", names));
}

CLI::App* add_check(CLI::App& app, CheckArguments& arguments) {
  CLI::App& check =
      *app.add_subcommand("check", "Search for the shortest history that breaks an implementation");
  CheckOptions& options = arguments.options;
  options.jobs = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  CLI::Option* own = add_text(check, "SUBJECT", "", arguments.type_or_case,
                              "One of Joinery's types, or a case with --stage");
  CLI::Option* exec =
      add_adapter(check, arguments.adapter, "Check any program, through an adapter");
  add_text(check, "--like", "TYPE", options.like, "The type that the adapter implements")
      ->needs(exec)
      ->excludes(own);
  add_stage(check, arguments.stage, arguments.adapter, exec);
  add_text(check, "--ops", "JSON", options.ops,
           R"(The updates to draw from, as in [["inc", 1]]; @FILE reads them)");
  add_number(check, "--replicas", options.replicas, "How many (3)");
  add_number(check, "--depth", options.depth, "Try every history of up to N events");
  add_number(check, "--runs", options.runs, "Then try N long random histories");
  add_number(check, "--seed", options.seed, "Their seed (1)");
  check.add_option("--seconds", options.seconds, "Stop there (10, unless --depth is given)")
      ->type_name("S");
  add_delivery(check, options.delivery);
  check.add_flag("--restarts", options.restarts, "Include restarts");
  check.add_flag("--skew", options.skew, "Set replicas' wall clocks forward and back");
  check.add_flag("--no-interleaving", options.no_interleaving,
                 "For list and text: passages typed concurrently must stay whole");
  check.add_flag_callback(
      "--no-spec", [&options] { options.spec = false; }, "Leave out the type's spec");
  add_number(check, "--jobs", options.jobs,
             "Adapters or threads to run at once (one for each core)");
  add_number(check, "--memory", options.memory, "MiB that the exhaustive search may keep (1024)");
  add_text(check, "--replay", "FILE", options.replay, "Check one scenario instead of searching");
  add_text(check, "--save", "FILE", arguments.save, "Write the counterexample as a scenario");
  add_text(check, "--html", "FILE", arguments.html, "Draw it");
  add_text(check, "--test", "FILE", arguments.test, "Write it as a test: .py, .mjs or .sh");
  check.add_flag("--json", arguments.json, "Print the verdict as JSON");
  return &check;
}

}  // namespace

std::function<std::optional<Exit>()> add_checker_commands(CLI::App& program) {
  const auto given = std::make_shared<CheckerArguments>();
  const CLI::App* running = add_run(program, given->run);
  const CLI::App* verifying = add_verify(program, given->verify);
  const CLI::App* checking = add_check(program, given->check);
  CLI::App* helper =
      program.add_subcommand("helper", "Print the module with which to write an adapter");
  add_text(*helper, "LANGUAGE", "", given->language, "python or node")
      ->required()
      ->check(one_of("language", {"python", "node"}));

  return [=]() -> std::optional<Exit> {
    if (running->parsed()) return run(given->run);
    if (verifying->parsed()) return verify(given->verify);
    if (checking->parsed()) return check(given->check);
    if (!helper->parsed()) return std::nullopt;
    std::cout << embedded(given->language == "python" ? "adapters/joinery_adapter.py"
                                                      : "adapters/joinery_adapter.mjs");
    return Exit::holds;
  };
}

}  // namespace joinery::cli
