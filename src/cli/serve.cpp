#include "cli/serve.hpp"

#include "cli/flags.hpp"
#include "cli/node_configuration.hpp"
#include "cli/shard_options.hpp"
#include "cli/supervisor.hpp"
#include "server/server.hpp"

#include <iostream>

namespace joinery::cli {

ServeCommand::ServeCommand(CLI::App& program)
    : app_(*program.add_subcommand("serve", "Run a node that Redis clients can use")) {
  for (Setting& setting : settings_of(flags_)) {
    const std::string name = setting.name;
    options_.emplace(name, setting.add_to(app_));
    if (setting.redis_name.empty()) continue;
    setting.name = setting.redis_name;
    options_.emplace(name, setting.add_to(app_)->group(""));
  }
  app_.add_flag("--reference", wants_reference_)->group("");
}

bool ServeCommand::is_chosen() const { return app_.parsed(); }

Exit ServeCommand::run() {
  if (wants_reference_) {
    std::cout << settings_reference();
    return Exit::holds;
  }
  Names given;
  for (const auto& [name, option] : options_) {
    if (option->count() > 0 && !given.insert(name).second)
      throw checker::InputError("--" + name + " is also given by its Redis name; use only one");
  }
  std::optional<NodeConfiguration> configuration(std::in_place, flags_, given);
  prepare_shards_folder(configuration->flags());
  if (configuration->flags().shards > 0) {
    const auto outcome = supervise(configuration->flags().shards);
    if (const Exit* status = std::get_if<Exit>(&outcome)) return *status;
    flags_.shard_number = std::get<std::uint64_t>(outcome);
    configuration.emplace(flags_, given);
  }
  server::serve(configuration->options(), &*configuration);
  return Exit::holds;
}

}  // namespace joinery::cli
