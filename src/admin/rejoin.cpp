#include "admin/rejoin.hpp"

#include "admin/client_writes.hpp"
#include "admin/new_file.hpp"
#include "admin/replay_script.hpp"
#include "admin/stored_node.hpp"
#include "admin/wall_clock.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

namespace fs = std::filesystem;

struct Past {
  replication::MemberState state;
  ReplicaId writer;
  std::uint64_t batches;
};

Past past_of(const fs::path& folder) {
  StoredNode node(folder);
  node.load();
  const replication::Ledger& ledger = node.ledger();
  if (ledger.member_state().is_joining && ledger.member_state().halted_by.empty()) {
    throw std::invalid_argument(folder.string() +
                                ": is waiting to join already; start it with `joinery serve`");
  }
  if (ledger.peers().empty()) {
    throw std::invalid_argument(folder.string() +
                                ": has never had a peer, so there is nothing to rejoin; start it "
                                "once with --peer if it belongs to a cluster");
  }
  return {ledger.member_state(), ledger.writer(), number_in(ledger.applied(), ledger.writer())};
}

void merge_one(keyspace::Keyspace& keys, const keyspace::Delta& delta) {
  keyspace::DeltaWriter list;
  list.add(delta.db, delta.key, delta.place, delta.state);
  keys.merge(list.take());
}

void save_own_writes(StoredNode& node, const Past& past, Rejoined& result) {
  NewFile file(result.script);
  ReplayScript script(file, milliseconds_now());
  ClientWrites clients(past.writer);
  keyspace::Keyspace& keys = node.keyspace();
  result.trimmed_batches = past.batches - past.state.shared;
  node.load([&](const replication::Batch& batch, bool is_next) {
    if (batch.writer != past.writer) return;
    const bool is_shared = batch.head.number <= past.state.shared;
    if (!is_shared) --result.trimmed_batches;
    for (keyspace::DeltaReader deltas(batch.deltas.bytes); !deltas.done();) {
      const keyspace::Delta delta = deltas.next();
      keys.key(delta.db, delta.key).page_in(delta.place);
      if (clients.is_from_client(delta, is_next ? &keys : nullptr) && !is_shared) {
        script.add(delta, keys.key(delta.db, delta.key));
      } else {
        script.pass_over(delta);
      }
      if (is_next && !is_shared) merge_one(keys, delta);  // The next is judged by what this left.
    }
  });
  script.finish();
  file.commit();
  result.commands = script.commands();
  result.unknown_increments = script.unknown_increments();
}

}  // namespace

Rejoined rejoin(const fs::path& folder, fs::path script) {
  const Past past = past_of(folder);
  const std::string mark = fmt::format("before-rejoin-{}", std::time(nullptr));
  if (script.empty()) script = folder / (mark + ".resp");
  if (exists(script)) throw std::invalid_argument(script.string() + ": exists already");
  Rejoined result{.script = std::move(script), .old_store = folder / mark};

  StoredNode node(folder);
  save_own_writes(node, past, result);

  const fs::path fresh = folder / "store.new";
  remove_all(fresh);
  const storage::Bytes entry = std::make_shared<const std::string>(
      entry_bytes(keyspace::Level::one,
                  replication::MemberState{.is_joining = true, .replaces = past.state.generation}));
  storage::Store(fresh, storage::Store::Access::create, nullptr).append(0, {&entry, 1});
  rename(node.folder().store_path(), result.old_store);
  rename(fresh, node.folder().store_path());
  sync_folder(folder);
  return result;
}

}  // namespace joinery::admin
