#include "server/live_settings.hpp"

#include "server/exposure.hpp"
#include "server/log.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

namespace joinery::server {
namespace {

// For RocksDB, the peers and the listeners.
constexpr rlim_t kReservedFiles = 600;

// Clients must not take the descriptors that the disk needs.
std::uint64_t room_for_clients() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur - std::min(kReservedFiles, files.rlim_cur * 3 / 4);
}

}  // namespace

Options completed(Options options) {
  if (options.dir.empty()) {
    options.dir = default_folder(options.name);
    if (!options.shard.name.empty()) options.dir += '/' + options.shard.name;
  }
  if (options.peer_bind.empty()) options.peer_bind = options.bind;
  if (options.metrics_bind.empty()) options.metrics_bind = options.bind;
  if (const std::uint64_t room = room_for_clients(); options.max_clients > room) {
    log::warn("the limit on open files leaves room for {} clients, not {}", room,
              options.max_clients);
    options.max_clients = room;
  }
  return options;
}

LiveSettings::LiveSettings(Options& options, Configuration* configuration, commands::Users& users,
                           std::function<void()> changed)
    : options_(options),
      configuration_(configuration),
      users_(users),
      changed_(std::move(changed)) {
  users_.set_default_password(options.password);
  users_.denials.set_limit(options.acl_log_length);
  if (!options.acl_file.empty()) read_users();
  refuse_exposure(options, users_.is_open());
}

Configuration& LiveSettings::configuration() {
  if (configuration_ == nullptr) throw commands::Error("ERR this node's settings are fixed");
  return *configuration_;
}

commands::Fields LiveSettings::values() const {
  return configuration_ == nullptr ? commands::Fields() : configuration_->values(options_);
}

void LiveSettings::change(const commands::Fields& values) {
  const bool sets_password = std::ranges::any_of(values, [](const auto& value) {
    return value.first == "password" || value.first == "requirepass";
  });
  configuration().change(values, [this](const Options& options) { adopt(options); });
  if (sets_password) users_.set_default_password(options_.password);
}

void LiveSettings::rewrite() { configuration().rewrite(); }

void LiveSettings::adopt(Options options) {
  options_ = completed(std::move(options));
  users_.denials.set_limit(options_.acl_log_length);
  log::set_level(options_.log_level);
  changed_();
}

void LiveSettings::require_acl_file() const {
  commands::require(
      !options_.acl_file.empty(),
      "ERR This Redis instance is not configured to use an ACL file. Start it with --acl-file.");
}

void LiveSettings::read_users() try {
  const bool was_default_in_file =
      std::exchange(is_default_in_file_, users_.load(configuration().read_acl_file()));
  if (was_default_in_file && !is_default_in_file_) {
    if (options_.password.empty()) {
      log::warn("{} no longer has the user default, who stays as it was until a restart",
                options_.acl_file);
    } else {
      users_.change("default",
                    std::to_array<std::string_view>({"reset", "on", "~*", "&*", "+@all"}));
      users_.set_default_password(options_.password);
    }
  }
  if (is_default_in_file_ && !options_.password.empty()) {
    log::warn("{} has the user default, so its line counts there, and --password does not",
              options_.acl_file);
  }
} catch (const commands::BadRule& error) {
  throw std::invalid_argument(fmt::format("{}: {}", options_.acl_file, error.what()));
}

void LiveSettings::load_users() {
  require_acl_file();
  try {
    read_users();
  } catch (const std::exception& error) {
    throw commands::Error(fmt::format("ERR {}. The users are as they were.", error.what()));
  }
}

void LiveSettings::save_users() {
  require_acl_file();
  try {
    configuration().write_acl_file(fmt::format("{}\n", fmt::join(users_.lines(), "\n")));
    is_default_in_file_ = true;
  } catch (const std::exception& error) {
    throw commands::Error(fmt::format("ERR {}", error.what()));
  }
}

void LiveSettings::reload(Certificates& certificates) {
  if (configuration_ == nullptr) return;
  std::vector<std::string> failures = certificates.reload();
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      failures.emplace_back(error.what());
    }
  };
  if (!options_.acl_file.empty()) attempt([this] { read_users(); });
  attempt([this] {
    configuration_->reload_secrets([this](const Options& options) {
      const bool has_new_password = options.password != options_.password;
      adopt(options);
      if (has_new_password && !is_default_in_file_) users_.set_default_password(options.password);
    });
  });
  for (const std::string& failure : failures)
    log::warn("not reloaded, and so still as it was: {}", failure);
  has_reload_failed_ = !failures.empty();
  log::write(
      has_reload_failed_,
      has_reload_failed_
          ? "reloaded the rest"
          : "reloaded certificates, secrets and users; other settings are read only at a start");
}

}  // namespace joinery::server
