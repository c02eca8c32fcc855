#include "cli/operation_flags.hpp"

#include "cli/config.hpp"
#include "cli/config_target.hpp"
#include "cli/flags.hpp"
#include "cli/operations.hpp"

#include <filesystem>

namespace joinery::cli {
namespace {

// The flags that say how to reach one server.
struct ServerFlags {
  std::string url = "redis://127.0.0.1:6379";
  std::string password_file;
  server::TlsFiles tls;

  void add_to(CLI::App& command, const std::string& prefix) {
    add_text(command, prefix + "password-file", "FILE", password_file,
             "Its password, if that is not in the URL");
    add_text(command, prefix + "tls-ca", "FILE", tls.authority,
             "The authority that signed its certificate (the system's)");
    CLI::Option* key =
        add_text(command, prefix + "tls-key", "FILE", tls.key, "The key of the next");
    add_text(command, prefix + "tls-cert", "FILE", tls.certificate, "A certificate to show it")
        ->needs(key);
  }

  [[nodiscard]] admin::Target target(std::string_view flag) const {
    try {
      return applied_to(admin::Target::from_url(url));
    } catch (const checker::InputError&) {
      throw;
    } catch (const std::invalid_argument& error) {
      throw checker::InputError(std::string(flag) + ": " + error.what());
    }
  }

  [[nodiscard]] admin::Target applied_to(admin::Target target) const {
    if (!password_file.empty()) target.use_password(read_secret(password_file));
    if (!tls.certificate.empty()) target.tls = tls;
    if (!tls.authority.empty()) {
      target.tls.authority = tls.authority;
      target.pinned_certificate.clear();
    }
    target.uses_tls |= !tls.authority.empty() || !tls.certificate.empty();
    return target;
  }
};

// Any other word is a host.
bool names_file(const std::string& source) {
  return source.find("://") == std::string::npos &&
         (source.ends_with(".rdb") || std::filesystem::is_regular_file(source) ||
          source.starts_with('/') || source.starts_with("./"));
}

struct Arguments {
  ServerFlags member;
  std::string config;
  std::string user;
  std::uint16_t port = 0;
  std::string path;
  std::string dir;
  std::string name = "a";
  ServerFlags from;
  ServerFlags to;
  bool is_dry_run = false;
  bool verifies = false;
  bool follows = false;
  bool replaces = false;
  bool merges = false;
  std::string shard;
  std::vector<std::string> patterns;
  bool is_forced = false;

  [[nodiscard]] admin::Target target() const {
    const char* found = std::getenv("JOINERY_PASSWORD");
    const std::string variable = found == nullptr ? "" : found;
    admin::Target target = config.empty()
                               ? member.target("--url")
                               : member.applied_to(target_in_config(
                                     config, variable.empty() && member.password_file.empty()));
    if (!user.empty()) target.user = user;
    if (port != 0) target.address.port = port;
    if (target.password.empty()) target.password = variable;
    return target;
  }

  [[nodiscard]] admin::Import to_import() const {
    admin::Import import{
        .to = to.target("--to"), .patterns = patterns, .replaces = replaces, .merges = merges};
    if (names_file(from.url)) {
      if (follows) throw checker::InputError("--follow needs a running server, and not a file");
      import.from_file = from.url;
    } else {
      import.from = from.target("--from");
    }
    if (follows) import.mode = admin::Import::Mode::follow;
    if (is_dry_run) import.mode = admin::Import::Mode::dry_run;
    if (verifies) import.mode = admin::Import::Mode::verify;
    return import;
  }
};

CLI::App* with_target(CLI::App* command, Arguments& arguments) {
  CLI::Option* url = add_text(*command, "--url", "URL", arguments.member.url,
                              "The member (redis://127.0.0.1:6379); rediss:// for TLS");
  add_text(*command, "--config", "FILE", arguments.config,
           "Or the file that it is served with, for its address, password and TLS")
      ->excludes(url);
  add_number(*command, "--port", arguments.port, "Its port, in place of the URL's or the file's");
  add_text(*command, "--user", "NAME", arguments.user, "Log in as this user, and not as default");
  arguments.member.add_to(*command, "--");
  return command->footer("The password may also be in JOINERY_PASSWORD.");
}

CLI::App* add_import(CLI::App& program, Arguments& arguments) {
  CLI::App* command =
      program.add_subcommand("import", "Copy a Redis or Valkey into Joinery, or back");
  add_text(*command, "--from", "URL", arguments.from.url,
           "The source: redis://[user:password@]host[:port]; rediss:// for TLS; or FILE.rdb")
      ->required();
  arguments.from.add_to(*command, "--from-");
  add_text(*command, "--to", "URL", arguments.to.url,
           "The target, whose keys of the same names are replaced")
      ->required();
  arguments.to.add_to(*command, "--to-");
  CLI::Option* dry_run = command->add_flag("--dry-run", arguments.is_dry_run,
                                           "Write nothing, and list what would not fit");
  CLI::Option* verify = command->add_flag("--verify", arguments.verifies,
                                          "Write nothing, and list the keys that differ");
  CLI::Option* follow = command->add_flag("--follow", arguments.follows,
                                          "Copy as a replica, and go on until SIGINT or SIGTERM");
  verify->excludes(dry_run);
  follow->excludes(dry_run, verify);
  CLI::Option* replace =
      command->add_flag("--replace", arguments.replaces,
                        "With --follow: delete the target's chosen keys, and copy afresh");
  command
      ->add_flag("--merge", arguments.merges,
                 "With --follow: keep the target's keys that the source lacks")
      ->needs(follow)
      ->excludes(replace->needs(follow));
  command
      ->add_option("--match", arguments.patterns,
                   "Only the keys that match this, as in SCAN; may be repeated")
      ->type_name("PATTERN")
      ->expected(1)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return command;
}

}  // namespace

std::function<std::optional<Exit>()> add_operations(CLI::App& program) {
  const auto given = std::make_shared<Arguments>();
  const CLI::App* status =
      with_target(program.add_subcommand("status", "Say whether a cluster has converged"), *given);

  const CLI::App* importing = add_import(program, *given);

  CLI::App* backup =
      with_target(program.add_subcommand("backup", "Copy a running node's data to a file"), *given);
  add_text(*backup, "FILE", "", given->path, "The backup to write")->required();
  backup->add_flag("--force", given->is_forced, "Even of a node that has stopped replicating");

  add_text(*backup, "--shard", "NAME", given->shard, "Only this shard, and not a folder with all")
      ->check(member_name());

  CLI::App* resharding = with_target(
      program.add_subcommand("reshard", "Move slots until the running shards match a map"), *given);
  add_text(*resharding, "FILE", "", given->path, "The map, whose addresses are used")->required();
  resharding->add_flag("--dry-run", given->is_dry_run, "Only show the plan");

  CLI::App* restoring =
      program.add_subcommand("restore", "Make a new cluster's data folder from a backup");
  add_text(*restoring, "FILE", "", given->path, "The backup")->required();
  add_text(*restoring, "--name", "NAME", given->name, "The member whose folder it is to be (a)")
      ->check(member_name());
  add_text(*restoring, "--dir", "DIR", given->dir,
           "The folder (data/NAME); for shards, one in it for each");
  add_text(*restoring, "--shard", "NAME", given->shard, "Only this shard, into --dir itself")
      ->check(member_name());

  CLI::App* rejoining = program.add_subcommand(
      "rejoin", "Prepare a stopped member that is stale or forked to rejoin");
  add_text(*rejoining, "DIR", "", given->dir, "Its data folder")->required();
  add_text(*rejoining, "--save", "FILE", given->path,
           "For the writes that only it holds (a file in that folder)");

  CLI::App* inspecting =
      program.add_subcommand("inspect", "Check a stopped node's data folder, or a backup");
  add_text(*inspecting, "PATH", "", given->path, "The folder or the file")->required();

  CLI::App* salvaging =
      program.add_subcommand("salvage", "Save what is whole in a damaged data folder, as a backup");
  add_text(*salvaging, "DIR", "", given->dir, "The folder, which is not changed")->required();
  add_text(*salvaging, "FILE", "", given->path, "The backup to write; it must not exist")
      ->required();

  return [=]() -> std::optional<Exit> {
    if (status->parsed()) return show_status(given->target());
    if (importing->parsed()) return run_import(given->to_import());
    if (backup->parsed())
      return back_up(given->target(), given->path, given->shard, given->is_forced);
    if (restoring->parsed()) return restore(given->path, given->dir, given->name, given->shard);
    if (resharding->parsed()) return reshard(given->target(), given->path, given->is_dry_run);
    if (rejoining->parsed()) return rejoin(given->dir, given->path);
    if (inspecting->parsed()) return inspect(given->path);
    if (salvaging->parsed()) return salvage(given->dir, given->path);
    return std::nullopt;
  };
}

}  // namespace joinery::cli
