#include "cli/checker_flags.hpp"
#include "cli/flags.hpp"
#include "cli/operation_flags.hpp"
#include "cli/serve.hpp"

#include <iostream>

namespace joinery::cli {
namespace {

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
  CLI::App app("Replicated data that converges, and the tools to check that it does.", "joinery");
  app.set_version_flag("--version", "joinery " JOINERY_VERSION);
  app.footer(
      "Exit status: 0 all holds, 1 a check failed, 2 bad input or usage, 3 a check was cut short.");
  app.require_subcommand(0, 1)->allow_extras();

  const auto run_checker_command = add_checker_commands(app);
  // A command takes the footer that there is when it is added.
  const std::string statuses = app.get_footer();
  app.footer("");
  ServeCommand serve(app);
  const auto run_operation = add_operations(app);
  app.footer(statuses);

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

  if (const std::optional<Exit> status = run_checker_command()) return *status;
  if (serve.is_chosen()) return serve.run();
  if (const std::optional<Exit> status = run_operation()) return *status;
  std::cerr << app.help();
  return Exit::bad_input;
}

}  // namespace joinery::cli
