#include "admin/salvage.hpp"

#include "admin/backup_file.hpp"
#include "admin/stored_node.hpp"
#include "keyspace/snapshot.hpp"
#include "storage/damage/remains.hpp"
#include "storage/error.hpp"

#include <chrono>

namespace joinery::admin {
namespace {

constexpr std::size_t kSalvagedChunkBytes = 65'536;

// A hybrid clock counts nanoseconds since 1970. A logical one counts writes, until a key expires.
constexpr std::uint64_t kLeastHybridTime = 1'000'000'000'000'000;

// Replays what is left as a node would, but goes on past each gap.
class Salvage {
 public:
  explicit Salvage(const storage::Remains& remains) {
    merge_checkpoint(remains);
    replay(remains);
  }

  keyspace::Keyspace keys{""};
  replication::HomeTable homes;  // Only the terms. No write is passed over for them.
  Salvaged result;

 private:
  void merge_checkpoint(const storage::Remains& remains) {
    const auto& checkpoint = remains.checkpoint;
    if (checkpoint && checkpoint->number != 0)
      attempt([&] {
        observe(replication::read_header(checkpoint->header).clock);
        observe_level(checkpoint->header);
        observe_homes(checkpoint->header);
      });
    for (const auto& chunk : remains.chunks) {
      if (attempt([&] { merge(chunk.second); })) ++result.whole_chunks;
    }
    if (checkpoint) result.lost_chunks = checkpoint->chunks - result.whole_chunks;
  }

  void replay(const storage::Remains& remains) {
    const auto& checkpoint = remains.checkpoint;
    storage::Position next =
        remains.entries.empty() ? remains.durable.value_or(0) : remains.entries.begin()->first;
    if (checkpoint) next = checkpoint->replay_from;
    if (result.lost_chunks != 0) {
      // What is kept of the journal from before the checkpoint makes up for some of it, or all.
      while (next > 0 && remains.entries.contains(next - 1)) --next;
      if (next == 0 && !remains.entries.empty()) result.lost_chunks = 0;
    }
    for (auto entry = remains.entries.lower_bound(next); entry != remains.entries.end(); ++entry) {
      lose(next, entry->first);
      next = entry->first + 1;
      attempt([&] {
        observe_level(entry->second);
        observe_homes(entry->second, std::holds_alternative<replication::Batch>(
                                         replication::read_entry(entry->second)));
      });
      if (attempt([&] { apply(replication::read_entry(entry->second)); })) {
        ++result.whole_entries;
      } else {
        lose(entry->first, next);
      }
    }
    lose(next, std::max(remains.durable.value_or(0), checkpoint ? checkpoint->replay_to : 0));
    result.is_end_known = remains.durable.has_value();
  }

  // A peer's snapshot counts only if it was finished, or if its end may be what is lost.
  void apply(const replication::Entry& entry) {
    if (const auto* batch = std::get_if<replication::Batch>(&entry)) {
      const std::uint64_t time = merge(batch->deltas.bytes);
      if (!result.lost_entries.empty() && result.lost_entries.back().time_after == 0)
        result.lost_entries.back().time_after = time;
    } else if (const auto* chunk = std::get_if<replication::Chunk>(&entry)) {
      if (chunk->is_first) staged_.clear();
      staged_.push_back(chunk->deltas.bytes);
    } else if (const auto* end = std::get_if<replication::SnapshotEnd>(&entry)) {
      observe(end->clock);
      merge_staged();
    }
  }

  void lose(storage::Position first, storage::Position end) {
    if (first >= end) return;
    result.lost_entries.push_back({first, end - first, keys.clock().time()});
    merge_staged();
  }

  void merge_staged() {
    for (const std::string_view deltas : std::exchange(staged_, {}))
      attempt([&] { merge(deltas); });
  }

  std::uint64_t merge(std::string_view deltas) {
    const std::uint64_t time = keyspace::latest_time_in(deltas);  // So that it is all or nothing.
    keys.merge(deltas);
    return time;
  }

  void observe(std::uint64_t time) { keys.clock().observe({.time = time}); }

  void observe_level(std::string_view record) {
    keys.set_level(std::max(keys.level(), replication::level_of(record)));
  }

  void observe_homes(std::string_view record, bool is_batch = false) {
    replication::HomeState state;
    if (!is_batch) {
      state = replication::home_state_of(record);
    } else if (const auto opening = replication::home_note_of(record).opening) {
      state.terms[opening->prefix] = opening->term;
    }
    homes.merge({state.terms}, {}, {});
  }

  static bool attempt(absl::FunctionRef<void()> step) try {
    step();
    return true;
  } catch (const DecodeError&) {
    return false;
  }

  ScratchPages pages_{keys};
  std::vector<std::string_view> staged_;
};

std::string damage_of(const std::filesystem::path& folder) try {
  StoredNode(folder).load();
  return "";
} catch (const storage::Corruption& error) {
  const std::string text = error.what();
  return text.substr(0, text.find(std::string(". ") + storage::kSalvageAdvice));
}

storage::Identity identity_of(const std::filesystem::path& folder, std::uint64_t time) try {
  return storage::read_identity(folder);
} catch (const storage::Corruption&) {
  return {.clock = time == 0 || time >= kLeastHybridTime ? "hybrid" : "logical"};
}

void write_backup(Salvage& salvage, BackupWriter& writer) {
  keyspace::Keyspace& keys = salvage.keys;
  keyspace::Snapshot snapshot(keys, kSalvagedChunkBytes);
  bool is_first = true;
  while (!snapshot.is_done()) {
    if (const std::optional<std::string> deltas = snapshot.next_chunk()) {
      writer.add(
          entry_bytes(keys.level(), replication::Chunk{std::exchange(is_first, false), {*deltas}}));
    } else if (!snapshot.is_done()) {
      keys.pager().wait();
    }
  }
  writer.add(entry_bytes(keys.level(), replication::SnapshotEnd{keys.clock().time()},
                         salvage.homes.state()));
  writer.commit();
}

}  // namespace

Salvaged salvage(const std::filesystem::path& folder, const std::filesystem::path& file) {
  if (exists(file)) {
    throw std::invalid_argument(file.string() +
                                ": exists already, and may be a better backup; choose a new name");
  }
  std::string damage = damage_of(folder);
  const storage::FolderLock lock(folder);
  const storage::Remains remains(folder / "store");
  Salvage salvage(remains);
  keyspace::Keyspace& keys = salvage.keys;

  Salvaged& result = salvage.result;
  result.damage = std::move(damage);
  const storage::Identity identity = identity_of(folder, keys.clock().time());
  result.clock_mode = identity.clock;
  keys.set_level(std::max(keys.level(), identity.level));
  BackupWriter writer(file, result.clock_mode);
  write_backup(salvage, writer);

  keys.set_time(static_cast<keyspace::Nanoseconds>(
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1)));
  for (keyspace::Db db = 0; db < keyspace::kClientDatabases; ++db) result.keys += keys.size(db);
  return result;
}

}  // namespace joinery::admin
