#include "cli/shard_options.hpp"

#include "check/message.hpp"
#include "cli/config.hpp"
#include "cli/files.hpp"
#include "cli/shard_map_file.hpp"
#include "server/net/address.hpp"

#include <fmt/core.h>

namespace joinery::cli {
namespace {

using checker::InputError;

std::string numbered_shard(std::uint64_t number) { return fmt::format("s{}", number); }

// The port of the shard with this number, given the first shard's. 0 stays 0, for none.
std::uint16_t port_for(std::uint64_t number, std::uint16_t first) {
  if (first + number - 1 > UINT16_MAX) throw InputError("--shards: a port would be past 65535");
  return first == 0 ? 0 : static_cast<std::uint16_t>(first + number - 1);
}

sharding::ShardMap map_of_one_site(const Flags& flags) {
  const server::Options& options = flags.options;
  const std::string& host = options.bind.front();
  if (!options.peers.empty() || options.join || host == "0.0.0.0" || host == "::") {
    throw InputError(
        "--shards needs --shard-map, unless there is one site and --bind gives its address");
  }
  sharding::ShardMap map;
  for (std::uint64_t number = 1; number <= flags.shards; ++number) {
    map.shards[numbered_shard(number)].members[options.name] =
        server::Address{host, port_for(number, options.port)}.text();
  }
  return map;
}

void become_one_of_several(server::Options& options, std::uint64_t number) {
  options.shard.name = numbered_shard(number);
  if (!options.dir.empty()) options.dir += '/' + options.shard.name;
  for (std::uint16_t* port : {&options.port, &options.peer_port, &options.metrics_port})
    *port = port_for(number, *port);
  for (auto& [name, text] : options.peers) {
    if (const auto address = server::Address::parse(text))
      text = server::Address{address->host, port_for(number, address->port)}.text();
  }
}

}  // namespace

void prepare_shards_folder(const Flags& flags) {
  const server::Options& options = flags.options;
  if (!options.shard.name.empty()) return;
  const std::filesystem::path folder =
      options.dir.empty() ? server::default_folder(options.name) : options.dir;
  std::error_code unreadable;
  const bool is_one_node = exists(folder / "identity", unreadable);
  if (flags.shards == 0 && !is_one_node && exists(folder / "s1/identity", unreadable))
    throw InputError(folder.string() + ": holds the folders of shards, so it needs --shards");
  if (flags.shards > 0 && is_one_node) {
    throw InputError(folder.string() +
                     ": holds one node's data; to make that the first shard, move it into a folder "
                     "s1 there, and start with --shards 1");
  }
  if (flags.shards == 0 || !flags.shard_map_file.empty()) return;
  std::string text =
      "# Written at each start. After a change of --shards or --port, give it to joinery "
      "reshard.\n";
  for (const auto& [name, shard] : map_of_one_site(flags).shards)
    text += fmt::format("\n[shard.{}]\nmembers = {{ \"{}\" = \"{}\" }}\n", name, options.name,
                        shard.members.at(options.name));
  create_directories(folder);
  write_file(folder / "shards.toml", text);
}

void resolve_shard(Flags& flags) {
  server::ShardOptions& shard = flags.options.shard;
  if (flags.shards > 0 && !shard.name.empty())
    throw InputError("--shard runs one shard, and --shards several; keep one");
  if (flags.shards > 0 && flags.config == "-")
    throw InputError("with --shards, the config has to be in a file, which each shard reads");
  if (flags.shards == 0 && shard.name.empty()) {
    if (!flags.shard_map_file.empty() || !flags.shard_password_file.empty() || !shard.user.empty())
      throw InputError("the --shard-... flags need --shard or --shards");
    return;
  }
  if (shard.name.starts_with('.')) throw InputError("--shard: a name cannot begin with a dot");
  if (!flags.shard_password_file.empty()) shard.password = read_secret(flags.shard_password_file);
  if (!flags.shard_map_file.empty() || flags.shards > 0) {
    sharding::ShardMap map = flags.shard_map_file.empty() ? map_of_one_site(flags)
                                                          : read_shard_map(flags.shard_map_file);
    if (!map.gives_slots()) map.divide_evenly({});
    shard.map = map.text();
  }
  for (std::uint64_t number = 1; number <= flags.shards; ++number)
    shard.run_together.push_back(numbered_shard(number));
  if (flags.shard_number > 0) become_one_of_several(flags.options, flags.shard_number);
}

}  // namespace joinery::cli
