#include "cli/operations.hpp"

#include "admin/backups.hpp"
#include "admin/rejoin.hpp"
#include "admin/shards/shard_set.hpp"
#include "admin/stored_node.hpp"
#include "check/message.hpp"
#include "keyspace/digest.hpp"
#include "report/text_table.hpp"
#include "sharding/local_shard.hpp"
#include "storage/error.hpp"

#include <fmt/core.h>

#include <iostream>

namespace joinery::cli {
namespace {

using checker::counted;
using checker::printable;

constexpr std::size_t kLongText = 100'000;

void describe(keyspace::Keyspace& keys, report::TextTable& table) {
  keys.set_time(static_cast<keyspace::Nanoseconds>(
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1)));
  for (keyspace::Db db = 0; db < keyspace::kClientDatabases; ++db) {
    std::map<keyspace::Kind, std::size_t> kinds;
    keys.scan(db, 0, SIZE_MAX, [&](std::string_view, keyspace::Kind kind) { ++kinds[kind]; });
    std::string text;
    for (const auto& [kind, count] : kinds)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, name_of(kind));
    if (!text.empty()) table.add({fmt::format("keys in database {}", int{db}), text});
  }
  if (const auto shard = sharding::LocalShard::name_in(keys))
    table.add({"shard", printable(*shard)});
  table.add({"tombstones", std::to_string(keys.statistics().tombstones)});
  table.add({"digest", fmt::format("{:032x}", digest(keys))});
}

void describe(admin::StoredNode& node, report::TextTable& table) {
  const replication::MemberState& state = node.ledger().member_state();
  std::string peers;
  for (const replication::Peer& peer : node.ledger().peers())
    peers += (peers.empty() ? "" : ", ") + peer.name;
  table.add({"name", printable(node.ledger().name())});
  table.add({"clock mode", printable(node.folder().identity()->clock)});
  table.add({"other members", peers.empty() ? "none" : printable(peers, kLongText)});
  if (state.is_joining) table.add({"state", "waiting to join"});
  if (!state.halted_by.empty()) table.add({"halted", printable(state.halted_by, kLongText)});
  for (const auto& [writer, head] : node.ledger().applied()) {
    table.add({"batches of " + printable(writer.name()), std::to_string(head.number)});
  }
  table.add({"checkpoint", counted(node.storage().loaded_checkpoint().bytes, "byte")});
  table.add({"journal after it", counted(node.storage().appended_bytes(), "byte")});
  describe(node.keyspace(), table);
}

void describe_backup(const std::string& path, report::TextTable& table) {
  keyspace::Keyspace keys("");
  const admin::BackupSummary summary = admin::read_backup(path, [&](std::string_view entry) {
    keys.merge(std::get<replication::Chunk>(replication::read_entry(entry)).deltas.bytes);
  });
  table.add({"backup", fmt::format("{:016x}", summary.checksum)});
  table.add({"clock mode", summary.clock_mode});
  describe(keys, table);
}

Exit report_damage(const storage::StorageError& damage) {
  std::cout << "FAIL " << printable(damage.what(), kLongText) << '\n';
  return Exit::failed;
}

// A folder that is in use, or of a newer format, is not damaged.
Exit inspect_one(const std::string& path) try {
  std::optional<admin::StoredNode> node;
  if (std::filesystem::is_directory(path)) node.emplace(path);
  report::TextTable table(std::cout, "");
  try {
    if (node) node->load();
    node ? describe(*node, table) : describe_backup(path, table);
  } catch (const storage::StorageError& damage) {
    return report_damage(damage);
  }
  table.flush();
  std::cout << "\nIt is whole: every checksum holds.\n";
  if (const auto doubt = node ? node->storage().doubt() : std::nullopt)
    std::cout << "But " << *doubt << ".\n";
  return Exit::holds;
} catch (const storage::Corruption& damage) {
  return report_damage(damage);
}

}  // namespace

Exit inspect(const std::string& path) {
  const std::vector<std::filesystem::path> parts = admin::shards_under(path);
  if (parts.empty()) return inspect_one(path);
  Exit worst = Exit::holds;
  for (const std::filesystem::path& part : parts) {
    std::cout << printable(part.string()) << "\n\n";
    worst = std::max(worst, inspect_one(part));
    std::cout << '\n';
  }
  return worst;
}

Exit rejoin(const std::string& folder, const std::string& script) {
  const admin::Rejoined result = admin::rejoin(folder, script);
  std::cout << fmt::format(
      "Saved {} that no other member is known to hold. To replay them: redis-cli --pipe < {}\n",
      counted(result.commands, "write"), printable(result.script.string()));
  if (result.unknown_increments + result.trimmed_batches > 0) {
    std::cout << fmt::format("The journal was too short for {} and {}.\n",
                             counted(result.unknown_increments, "more increment"),
                             counted(result.trimmed_batches, "earlier batch", "earlier batches"));
  }
  std::cout << fmt::format(
      "The old data is in {}, which you may delete once the node has rejoined.\nStart it as "
      "before. "
      "It gets a snapshot once every other member is running or retired.\n",
      printable(result.old_store.string()));
  return Exit::holds;
}

}  // namespace joinery::cli
