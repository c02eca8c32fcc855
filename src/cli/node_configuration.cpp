#include "cli/node_configuration.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "cli/config.hpp"
#include "cli/files.hpp"
#include "commands/error.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace joinery::cli {
namespace {

using commands::Error;

constexpr std::size_t kMaxAclFile = std::size_t{16} << 20U;

// Redis's settings that have just one value here.
commands::Fields fixed_settings(const server::Options& options) {
  return {{"appendonly", "yes"},
          {"cluster-enabled", options.shard.name.empty() ? "no" : "yes"},
          {"databases", options.shard.name.empty() ? "16" : "1"},
          {"save", ""}};
}

Error refusal_to_set(const std::string& name, std::string_view cause) {
  return Error(
      fmt::format("ERR CONFIG SET failed (possibly related to argument '{}') - {}", name, cause));
}

// Returns Joinery's name for the setting, which may have been given by Redis's.
std::string set_one(const std::vector<Setting>& settings, const commands::Fields& all_fixed,
                    const std::string& name, const std::string& value) {
  const auto setting =
      std::ranges::find_if(settings, [&](const Setting& each) { return each.is_called(name); });
  const auto fixed = std::ranges::find(all_fixed, name, &commands::Fields::value_type::first);
  if (fixed != all_fixed.end() && fixed->second == value) return name;
  if (fixed == all_fixed.end() && setting == settings.end()) {
    throw Error(fmt::format("ERR Unknown option or number of arguments for CONFIG SET - '{}'",
                            name.substr(0, 128)));
  }
  if (fixed != all_fixed.end() || (setting->traits & Setting::kLive) == 0)
    throw refusal_to_set(name, "can't set immutable config");
  std::string text = value;
  if (const std::string problem = setting->form.check(text);
      !problem.empty() && setting->name != "password") {
    throw refusal_to_set(name, problem);
  }
  if (std::string* const* held = std::get_if<std::string*>(&setting->value)) {
    **held = text;
  } else {
    setting->assign({text});
  }
  return setting->name;
}

}  // namespace

NodeConfiguration::NodeConfiguration(Flags flags, Names given)
    : command_line_(std::move(flags)),
      given_(std::move(given)),
      current_(resolved(command_line_, given_)),
      password_in_files_(current_.options.password) {}

commands::Fields NodeConfiguration::values(const server::Options& in_effect) const {
  Flags shown = current_;
  shown.options = in_effect;
  shown.options.dir = std::filesystem::absolute(in_effect.dir).string();
  shown.options.max_client_memory = client_memory_limit(in_effect);
  commands::Fields values = fixed_settings(in_effect);
  for (const Setting& setting : settings_of(shown)) {
    if ((setting.traits & Setting::kSecret) != 0) continue;
    const std::string text = values.emplace_back(setting.name, setting.text()).second;
    if (setting.redis_name.empty()) continue;
    const auto word = setting.form.redis_words.find(text);
    values.emplace_back(setting.redis_name,
                        word == setting.form.redis_words.end() ? text : word->second);
  }
  std::ranges::sort(values);
  return values;
}

void NodeConfiguration::change(const commands::Fields& values, const Adopt& adopt) {
  Flags next = current_;
  const std::vector<Setting> settings = settings_of(next);
  Names names;
  for (const auto& [name, value] : values) {
    if (!names.insert(set_one(settings, fixed_settings(next.options), name, value)).second)
      throw refusal_to_set(name, "duplicate parameter");
  }
  adopt(next.options);
  current_ = std::move(next);
  changed_.merge(names);
}

void NodeConfiguration::rewrite() {
  commands::require(!current_.config.empty() && current_.config != "-",
                    "ERR The server is running without a config file");
  std::vector<ConfigChange> changes;
  for (const Setting& setting : settings_of(current_)) {
    if (!changed_.contains(setting.name)) continue;
    if (given_.contains(setting.name)) {
      throw Error(fmt::format(
          "ERR --{} is also given as a flag, which would override the file; take that away first",
          setting.name));
    }
    const bool is_password = setting.name == "password";
    commands::require(
        !is_password ||
            (current_.password_file.empty() && std::getenv("JOINERY_PASSWORD") == nullptr),
        "ERR the password comes from a file or a variable of its own; change it there");
    const std::string text = setting.text();
    changes.push_back({.key = setting.name,
                       .other_key = setting.redis_name,
                       .value = text.empty() ? std::nullopt : std::optional(text),
                       .is_number = !std::holds_alternative<std::string*>(setting.value)});
  }
  try {
    change_config(current_.config, changes);
  } catch (const std::exception& error) {
    throw Error(fmt::format("ERR Rewriting config file: {}", error.what()));
  }
  changed_.clear();
}

void NodeConfiguration::reload_secrets(const Adopt& adopt) {
  const server::Options read = resolved(command_line_, given_).options;
  server::Options& options = current_.options;
  if (read.peer_secret.empty() != options.peer_secret.empty() ||
      (read.password.empty() && !password_in_files_.empty())) {
    throw checker::InputError(
        "a password or secret has been taken away, or a peer secret added, which takes a restart");
  }
  if (std::exchange(password_in_files_, read.password) != read.password) {
    options.password = read.password;
    changed_.erase("password");
  }
  options.peer_secret = read.peer_secret;
  options.other_peer_secret = read.other_peer_secret;
  options.etcd.password = read.etcd.password;
  options.shard.password = read.shard.password;
  adopt(options);
}

std::string NodeConfiguration::read_acl_file() {
  return checker::at_place(place_of(options().acl_file),
                           [&] { return checker::read_input(options().acl_file, kMaxAclFile); });
}

void NodeConfiguration::write_acl_file(std::string_view text) {
  if (current_.shards > 0)
    throw checker::InputError("the shards share --acl-file, so edit that, and send SIGHUP");
  if (text.size() > kMaxAclFile)
    throw checker::InputError("the users take more than 16 MiB, which is the limit");
  replace_file(options().acl_file, text);
}

}  // namespace joinery::cli
