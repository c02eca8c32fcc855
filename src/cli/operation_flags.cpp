#include "cli/operation_flags.hpp"

#include "cli/config.hpp"
#include "cli/flags.hpp"
#include "cli/operations.hpp"

namespace joinery::cli {
namespace {

struct Arguments {
  std::string url = "redis://127.0.0.1:6379";
  std::uint16_t port = 0;
  std::string password_file;
  server::TlsFiles tls;
  std::string path;
  std::string dir;
  std::string name = "a";

  [[nodiscard]] admin::Target target() const {
    admin::Target target = admin::Target::from_url(url);
    if (port != 0) target.address.port = port;
    const char* variable = std::getenv("JOINERY_PASSWORD");
    if (!password_file.empty()) target.password = read_secret(password_file);
    if (target.password.empty() && variable != nullptr) target.password = variable;
    target.tls = tls;
    target.uses_tls |= !tls.authority.empty() || !tls.certificate.empty();
    return target;
  }
};

CLI::App* with_target(CLI::App* command, Arguments& arguments) {
  add_text(*command, "--url", "URL", arguments.url,
           "The member (redis://127.0.0.1:6379); rediss:// for TLS");
  add_number(*command, "--port", arguments.port, "Its port, in place of the URL's");
  add_text(*command, "--password-file", "FILE", arguments.password_file,
           "Its password; or JOINERY_PASSWORD, or in the URL");
  add_text(*command, "--tls-ca", "FILE", arguments.tls.authority,
           "The authority that signed its certificate (the system's)");
  CLI::Option* key =
      add_text(*command, "--tls-key", "FILE", arguments.tls.key, "The key of --tls-cert");
  add_text(*command, "--tls-cert", "FILE", arguments.tls.certificate, "A certificate to show it")
      ->needs(key);
  return command;
}

}  // namespace

std::function<std::optional<Exit>()> add_operations(CLI::App& program) {
  const auto given = std::make_shared<Arguments>();
  const CLI::App* status =
      with_target(program.add_subcommand("status", "Say whether a cluster has converged"), *given);

  CLI::App* backup =
      with_target(program.add_subcommand("backup", "Copy a running node's data to a file"), *given);
  add_text(*backup, "FILE", "", given->path, "The backup to write")->required();

  CLI::App* restoring =
      program.add_subcommand("restore", "Make a new cluster's data folder from a backup");
  add_text(*restoring, "FILE", "", given->path, "The backup")->required();
  add_text(*restoring, "--name", "NAME", given->name, "The member whose folder it is to be (a)")
      ->check(member_name());
  add_text(*restoring, "--dir", "DIR", given->dir, "The folder (data/NAME)");

  CLI::App* rejoining = program.add_subcommand(
      "rejoin", "Prepare a stopped member that is stale or forked to rejoin");
  add_text(*rejoining, "DIR,--dir", "DIR", given->dir, "Its data folder")->required();
  add_text(*rejoining, "--save", "FILE", given->path,
           "For the writes that only it holds (a file in that folder)");

  CLI::App* inspecting =
      program.add_subcommand("inspect", "Check a stopped node's data folder, or a backup");
  add_text(*inspecting, "PATH,--dir", "PATH", given->path, "The folder or the file")->required();

  return [=]() -> std::optional<Exit> {
    if (status->parsed()) return show_status(given->target());
    if (backup->parsed()) return back_up(given->target(), given->path);
    if (restoring->parsed())
      return restore(given->path, given->dir.empty() ? "data/" + given->name : given->dir,
                     given->name);
    if (rejoining->parsed()) return rejoin(given->dir, given->path);
    if (inspecting->parsed()) return inspect(given->path);
    return std::nullopt;
  };
}

}  // namespace joinery::cli
