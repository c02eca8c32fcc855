#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/operation_flags.hpp"
#include "cli/serve.hpp"

#include <algorithm>
#include <iostream>
#include <thread>

namespace joinery::cli {

std::string_view embedded(std::string_view path);  // NOLINT(*-internal-linkage): generated

namespace {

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
  static const std::vector<std::string> kNames{"state", "any", "fifo", "causal"};
  const auto take = [&modes](const std::vector<std::string>& names) {
    modes.clear();
    for (const std::string& name : names) {
      modes.push_back(static_cast<Delivery>(std::ranges::find(kNames, name) - kNames.begin()));
    }
  };
  check
      .add_option_function<std::vector<std::string>>(
          "--delivery", take, "state (the default), any, fifo or causal; may be repeated")
      ->type_name("MODE")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(one_of("mode", kNames));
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
  check.add_flag_callback(
      "--no-spec", [&options] { options.spec = false; }, "Hold the subject to convergence alone");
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

// Names the first word that was not understood, and what it may have been meant for.
void refuse_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
  if (extras.empty()) return;
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> known;
  if (extras.front().starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    throw checker::unknown("option", extras.front(), known);
  }
  if (&command != &app)
    throw checker::InputError("one argument too many: " + checker::in_quotes(extras.front()));
  for (const CLI::App* other : app.get_subcommands(nullptr)) known.push_back(other->get_name());
  throw checker::unknown("command", extras.front(), known);
}

}  // namespace

Exit dispatch(int argc, const char* const* argv) {
  CLI::App app("Replicated data that converges, and proof that it does.", "joinery");
  app.set_version_flag("--version", "joinery " JOINERY_VERSION);
  app.footer(
      "Exit status: 0 all holds, 1 a check failed, 2 bad input or usage, 3 a check was cut short.");
  app.require_subcommand(0, 1)->allow_extras();

  RunArguments run_arguments;
  VerifyArguments verify_arguments;
  CheckArguments check_arguments;
  std::string language;
  const CLI::App* run_command = add_run(app, run_arguments);
  const CLI::App* verify_command = add_verify(app, verify_arguments);
  const CLI::App* check_command = add_check(app, check_arguments);
  ServeCommand serve(app);
  const auto run_operation = add_operations(app);
  CLI::App* helper_command =
      app.add_subcommand("helper", "Print the module with which to write an adapter");
  add_text(*helper_command, "LANGUAGE", "", language, "python or node")
      ->required()
      ->check(one_of("language", {"python", "node"}));

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::holds;
  } catch (const CLI::ParseError& error) {
    refuse_extras(app);
    throw checker::InputError(checker::printable(error.what(), 500) + " (see --help)");
  }
  refuse_extras(app);

  if (*run_command) return run(run_arguments);
  if (*verify_command) return verify(verify_arguments);
  if (*check_command) return check(check_arguments);
  if (serve.is_chosen()) return serve.run();
  if (const std::optional<Exit> status = run_operation()) return *status;
  if (*helper_command) {
    std::cout << embedded(language == "python" ? "adapters/joinery_adapter.py"
                                               : "adapters/joinery_adapter.mjs");
    return Exit::holds;
  }
  std::cerr << app.help();
  return Exit::bad_input;
}

}  // namespace joinery::cli
