#include "admin/shards/shard_set.hpp"

#include "admin/backups.hpp"
#include "admin/shards/shard_clients.hpp"
#include "sharding/guide.hpp"
#include "storage/damage/mapped_file.hpp"
#include "storage/descriptor.hpp"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/core.h>

namespace joinery::admin {
namespace {

constexpr const char* kMapFile = "shards";

std::filesystem::path backup_of(const std::filesystem::path& folder, const std::string& shard) {
  return folder / (shard + ".backup");
}

std::map<std::string, std::filesystem::path> files_listed_in(const std::filesystem::path& folder) {
  std::map<std::string, std::filesystem::path> files;
  const storage::MappedFile listing(folder / kMapFile);
  for (const auto& shard : sharding::ShardMap::read(listing.bytes()).shards) {
    if (shard.first.find('/') != std::string::npos || shard.first.starts_with('.'))
      throw std::invalid_argument(folder.string() + ": its list of shards is damaged");
    files[shard.first] = backup_of(folder, shard.first);
  }
  return files;
}

bool holds_only_a_backup(const std::filesystem::path& folder) {
  if (!is_directory(folder)) return false;
  if (!exists(folder / kMapFile)) return is_empty(folder);
  std::set<std::filesystem::path> own{folder / kMapFile};
  for (const auto& file : files_listed_in(folder)) own.insert(file.second);
  return std::ranges::all_of(std::filesystem::directory_iterator(folder), [&](const auto& entry) {
    return entry.is_regular_file() && own.contains(entry.path());
  });
}

}  // namespace

std::optional<ShardSet> ShardSet::of(RedisClient& client, const Target& member) {
  auto info = client.member_info();
  if (!info.contains("shard")) return std::nullopt;
  // One that is loading or has failed cannot say, and is then looked at alone.
  const Answer answer = client.attempt({"CRDT.SHARD", "HELLO", ""});
  if (answer.error_code() == "NOPERM") client.checked(answer);
  const sharding::Greeting greeting = sharding::Greeting::read(answer.text.value_or(""));
  if (greeting.map.empty()) return std::nullopt;
  ShardSet shards;
  shards.first_ = member;
  shards.site_ = greeting.member;
  shards.map_ = sharding::ShardMap::read(greeting.map);
  return shards;
}

Target ShardSet::reach(const std::string& shard) const {
  if (!map_.shards.contains(shard)) throw std::invalid_argument("there is no shard " + shard);
  const sharding::Shard& listed = map_.shards.at(shard);
  std::string causes;
  for (const std::string& member : sharding::Guide(shard, site_).by_nearness(listed)) {
    Target target = first_;
    target.address = server::Address::parse(listed.members.at(member)).value_or(server::Address());
    try {
      RedisClient client(target);
      if (client.member_info()["shard"] != shard) client.fail("it is not of that shard");
      return target;
    } catch (const std::runtime_error& failure) {
      causes += fmt::format("{} {}", causes.empty() ? ":" : ";", failure.what());
    }
  }
  throw std::runtime_error(fmt::format("no member of shard {} answers{}", shard, causes));
}

void ShardSet::back_up(const std::filesystem::path& folder, bool is_forced) const {
  std::filesystem::path whole = weakly_canonical(absolute(folder));
  if (!whole.has_filename()) whole = whole.parent_path();
  if (exists(whole) && !holds_only_a_backup(whole)) {
    throw std::invalid_argument(
        folder.string() +
        ": a backup of shards is a folder that holds nothing else; choose another name");
  }
  const std::filesystem::path part = whole.string() + fmt::format(".part-{}", getpid());
  exists(whole) ? create_directory(part, whole) : create_directory(part);
  const absl::Cleanup remove_part = [&] {
    std::error_code ignored;
    remove_all(part, ignored);
  };
  for (const auto& [name, shard] : map_.shards) {
    RedisClient member(reach(name));
    const auto require_same_map = [&] {
      if (member.info()["shard_map_version"] == std::to_string(map_.version) && !map_.move) return;
      throw std::runtime_error("slots are being moved; back up once joinery reshard has finished");
    };
    require_same_map();
    admin::back_up(member, backup_of(part, name), is_forced);
    require_same_map();
  }
  NewFile listing(part / kMapFile);
  listing.write(map_.text());
  listing.commit();
  if (renameat2(AT_FDCWD, part.c_str(), AT_FDCWD, whole.c_str(),
                exists(whole) ? RENAME_EXCHANGE : 0) != 0)
    throw std::system_error(errno, std::generic_category(), folder.string());
  const storage::Descriptor parent(::open(whole.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (parent.number < 0 || ::fsync(parent.number) != 0)
    throw std::system_error(errno, std::generic_category(), folder.string());
}

std::vector<std::filesystem::path> shards_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> found;
  if (!is_directory(folder) || exists(folder / "identity")) return found;
  if (exists(folder / kMapFile)) {
    for (const auto& file : files_listed_in(folder)) found.push_back(file.second);
  }
  for (int number = 1; exists(folder / fmt::format("s{}/identity", number)); ++number)
    found.push_back(folder / fmt::format("s{}", number));
  return found;
}

std::map<std::string, std::filesystem::path> shard_backups_in(const std::filesystem::path& folder) {
  if (!exists(folder / kMapFile))
    throw std::invalid_argument(folder.string() + ": is a folder, but not a backup of shards");
  std::map<std::string, std::filesystem::path> files = files_listed_in(folder);
  for (const auto& [shard, file] : files) {
    if (read_backup(file, [](std::string_view) {}).shard != shard)
      throw std::invalid_argument(
          fmt::format("{}: is not a backup of shard {}", file.string(), shard));
  }
  return files;
}

}  // namespace joinery::admin
