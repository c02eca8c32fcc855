#include "admin/backups.hpp"
#include "admin/shards/shard_set.hpp"
#include "check/message.hpp"
#include "cli/operations.hpp"
#include "server/options.hpp"

#include <fmt/core.h>

#include <iostream>

namespace joinery::cli {
namespace {

using checker::counted;
using checker::printable;

void restore_one(const std::filesystem::path& file, const std::string& folder,
                 const std::string& name) {
  const admin::BackupSummary summary = admin::restore(file, folder, name);
  std::cout << fmt::format(
      "Restored backup {:016x}. Start it with: joinery serve --name {} --dir {}{}{}\n",
      summary.checksum, name, printable(folder),
      summary.shard.empty() ? ""
                            : " --shard " + printable(summary.shard) + " --shard-map FILE --port N",
      summary.clock_mode == "logical" ? " --clock logical" : "");
}

std::map<std::string, std::filesystem::path> backups_in(const std::string& path,
                                                        const std::string& shard) {
  if (std::filesystem::is_directory(path)) return admin::shard_backups_in(path);
  return {{shard.empty() ? "" : admin::read_backup(path, [](std::string_view) {}).shard, path}};
}

}  // namespace

Exit back_up(const admin::Target& target, const std::string& file, const std::string& shard,
             bool is_forced) {
  std::optional<admin::RedisClient> member(std::in_place, target);
  const std::optional<admin::ShardSet> shards = admin::ShardSet::of(*member, target);
  if (shards && shard.empty()) {
    shards->back_up(file, is_forced);
    std::cout << fmt::format("Wrote and checked {}: a folder with {}.\n", printable(file),
                             counted(shards->map().shards.size(), "shard"));
    return Exit::holds;
  }
  if (!shards && member->info()["shard"] != shard) {
    throw checker::InputError(
        "--shard: give the name of that member's own shard, or no --shard if it has none; it does "
        "not know of any other now");
  }
  if (shards) member.emplace(shards->reach(shard));
  const std::uint64_t checksum = admin::back_up(*member, file, is_forced).checksum;
  std::cout << fmt::format("Wrote and checked {}: {}, checksum {:016x}.\n", printable(file),
                           counted(std::filesystem::file_size(file), "byte"), checksum);
  return Exit::holds;
}

Exit restore(const std::string& file, const std::string& folder, const std::string& name,
             const std::string& shard) {
  const auto folder_for = [&](const std::string& its_shard) {
    if (!folder.empty() && its_shard == shard) return folder;
    return (folder.empty() ? server::default_folder(name) : folder) +
           (its_shard.empty() ? "" : '/' + its_shard);
  };
  const auto files = backups_in(file, shard);
  if (!shard.empty() && !files.contains(shard))
    throw checker::InputError("--shard: the backup has no shard " + shard);
  for (const auto& [its_shard, path] : files) {
    if (shard.empty() || its_shard == shard) restore_one(path, folder_for(its_shard), name);
  }
  if (shard.empty() && files.size() > 1 && files.contains("s1")) {
    std::cout << fmt::format(
        "Or, if they are s1 to s{0}, all at once: joinery serve --name {1} --dir {2} --shards "
        "{0}\n",
        files.size(), name, printable(folder_for("")));
  }
  std::cout << "A backup has no member list, so add --peer or --members. On NATS, delete the old "
               "cluster's stream first, or choose another --cluster.\n";
  return Exit::holds;
}

}  // namespace joinery::cli
