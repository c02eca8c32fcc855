#pragma once

#include "keyspace/events/peer_events.hpp"
#include "keyspace/eviction/evictor.hpp"
#include "keyspace/eviction/read_list.hpp"
#include "keyspace/flusher.hpp"
#include "keyspace/homes/archive.hpp"
#include "keyspace/paging/page_out.hpp"
#include "keyspace/paging/page_wait.hpp"
#include "keyspace/paging/sweeper.hpp"
#include "keyspace/survey.hpp"

#include <span>

namespace joinery::keyspace {

class Dropper;

/// Since 1970. Stamps are in this unit too, unless the clock is logical.
using Nanoseconds = std::uint64_t;

enum class ClockMode : std::uint8_t { hybrid, logical };

struct Statistics {
  std::size_t keys = 0;      ///< One that has just expired counts until it lapses.
  std::size_t expiring = 0;  ///< Those of them that have a deadline.
  std::size_t lapsed = 0;  ///< Keys whose deadline has passed, and whose expiry is not written yet.
  std::size_t tombstones = 0;
  std::size_t conflicts = 0;
  std::size_t bytes = 0;  ///< In memory.

  // Only for all the databases together. `lapsed` and `tombstones` then include these.
  PageStore::Size paged_expired;
  PageStore::Size paged_tombstones;

  /// About what a copy of all the cells takes.
  [[nodiscard]] std::uint64_t stored_bytes() const {
    return bytes + paged_expired.bytes + paged_tombstones.bytes;
  }
};

/// The memory that the data takes.
struct Footprint {
  std::size_t all = 0;
  std::size_t live = 0;  ///< The rest is dormant.
};

/// What has happened since the start.
struct Counts {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::uint64_t expired = 0;
  std::uint64_t evicted = 0;
};

/// One node's keys. It does no I/O and reads no clock: it is told the time, and what is written to
/// it comes out as lists of deltas, which any keyspace can merge in any order.
///
/// Long jobs are done in slices, by `work`. Meanwhile the keys that they would show half done are
/// *held*. A caller should wait for those; if it does not, the job is finished at once.
class Keyspace {
 public:
  static constexpr std::size_t kSlice = 256;

  /// A secret seed keeps clients from choosing keys that collide. A slice is a number of cells.
  explicit Keyspace(const ReplicaId& writer, ClockMode mode = ClockMode::hybrid,
                    std::uint64_t seed = 0, std::size_t slice = kSlice);
  Keyspace(const Keyspace&) = delete;
  Keyspace& operator=(const Keyspace&) = delete;

  /// Keys that have lapsed stay out of scans and counts, so the time should never step back.
  void set_time(Nanoseconds now) { now_ = now; }
  [[nodiscard]] Nanoseconds time() const { return now_; }
  [[nodiscard]] Milliseconds now() const { return static_cast<Milliseconds>(now_ / 1'000'000); }
  [[nodiscard]] ClockMode clock_mode() const { return mode_; }
  LamportClock& clock() { return contents_.context.clock; }

  /// Later writes are stamped with this.
  void write_as(const ReplicaId& writer);
  /// Later writes use only what this level has. Merges take any level.
  void set_level(Level level) { contents_.context.level = level; }
  [[nodiscard]] Level level() const { return contents_.context.level; }

  /// Whether the cluster has no other member.
  void set_alone(bool is_alone) { contents_.context.is_alone = is_alone; }

  Random& random() { return random_; }
  Watches& watches() { return contents_.watches; }
  Events& events() { return contents_.events; }
  AwaitedKeys& awaited() { return contents_.awaited; }
  [[nodiscard]] AwaitedKeys::Token token_of(Db db, std::string_view name) const {
    return AwaitedKeys::token_of(db, contents_.databases[db]->keys.hash(name));
  }

  // What clients do.

  Key key(Db db, std::string_view name) {
    if (has_held_keys()) release(db, name);
    if (is_replaying_ && pager_.is_in_use()) pager_.page_in(db, name);
    return {contents_, batch_, pager_, expiry_time(), db, name};
  }

  /// While commands replay another server's writes, no deadline has passed for them: that server
  /// sends a deletion when one has.
  void set_replaying(bool is_replaying) { is_replaying_ = is_replaying; }
  [[nodiscard]] bool is_replaying() const { return is_replaying_; }
  [[nodiscard]] Milliseconds expiry_time() const { return is_replaying_ ? 0 : now(); }

  /// Whether an import may yet replay a write to an expired key. No expiry is written meanwhile.
  [[nodiscard]] bool has_imports() const {
    return contents_.databases[kSystemDatabase]->expiring >
           0;  // No other key there has a deadline.
  }

  /// How many libraries of functions there are. It does not wait for a merge.
  std::size_t libraries() {
    return Key(contents_, batch_, pager_, now(), kSystemDatabase, kLibrariesKey)
        .elements(Kind::hash)
        .size();
  }

  /// A command has looked the key up to read it. One that only asks about it is no `use`.
  void note_read(Db db, const Key& key, bool is_use);

  /// Starts loading these keys into the processor's cache, and any of these elements, which are
  /// one for each key.
  void prefetch(Db db, std::span<const std::string_view> names,
                std::span<const std::string_view> elements = {}) const;

  /// As `Table::scan`, of the keys that exist.
  Cursor scan(Db db, Cursor from, std::size_t count,
              absl::FunctionRef<void(std::string_view name, Kind kind)> visit);
  std::optional<std::string> any_key(Db db);

  /// How many keys exist.
  std::size_t size(Db db);

  /// Erases every key that this node holds, and says beforehand what that adds to the batch.
  void flush(Db db);
  std::size_t flush_bytes(Db db);

  /// Whether `size`, or `flush`, would be quick now. If not, `work` gets it ready.
  bool prepare_size();
  bool prepare_flush(Db db) { return flusher_.prepare(db, now()); }

  [[nodiscard]] Statistics statistics(Db db) const;
  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] Footprint footprint() const;
  [[nodiscard]] Counts counts() const {
    return {counts_.hits, counts_.misses, contents_.expired_keys, counts_.evicted};
  }
  [[nodiscard]] const Drafts& drafts() const { return contents_.drafts; }

  /// What has been written here and not yet taken.
  OpenBatch& batch() { return batch_; }

  // Merging.

  /// Merges a list of deltas, but for those of the keys that are void. Throws `DecodeError`, by
  /// when some may have been merged.
  void merge(std::string_view deltas, const KeyTest& is_void = {});
  /// It rises when a delta is left out so, and when keys have been dropped.
  [[nodiscard]] std::uint64_t voidings() const { return voidings_; }

  /// Between these two, a snapshot's chunks may be merged in among later batches.
  void begin_loading() { contents_.drafts.early.emplace(); }
  void finish_loading();

  /// While this is set, `merge` calls it between slices. It may page out, and change no key.
  void between_slices(std::function<void()> task) { between_slices_ = std::move(task); }

  /// For a list that is too long to merge at once: finish a survey of it, and begin with that.
  [[nodiscard]] Survey survey(std::shared_ptr<const std::string> owner,
                              std::string_view deltas) const {
    return {std::move(owner), deltas, contents_.slice, contents_.context.hash_seed};
  }
  void begin_merge(Survey survey, KeyTest is_void = {});

  /// Whether such a list, or a flush's, is partly merged, or keys are being dropped. Other merges,
  /// snapshots and forgetting should wait.
  [[nodiscard]] bool is_merging() const { return merging_ || dropper_ || flusher_.is_draining(); }
  [[nodiscard]] bool is_flushing() const { return flusher_.is_draining(); }
  void finish_merging();

  // Homes.

  [[nodiscard]] const Routes& routes() const { return contents_.routes; }
  void set_routes(Routes routes);
  [[nodiscard]] std::uint64_t route_changes() const { return route_changes_; }

  /// See `Dropper`. Their routes must not be local until it has ended, and a snapshot
  /// that begins before then may hold them.
  void begin_dropping(KeyTest keys, std::unique_ptr<Archive> archive);
  [[nodiscard]] bool is_dropping() const { return dropper_ != nullptr; }

  /// Those that a flush of part of the database has to erase, all at once.
  std::vector<std::string> keys_with_content(Db db, const KeyTest& is_wanted);

  // Hash slots, of database 0.

  /// Whether the next two would be quick now. If not, `work` gets them ready.
  bool prepare_slots();
  /// As `SlotIndex::visit`. A key that has just expired may be among them; none may be changed.
  std::optional<SlotIndex::Position> visit_slots(const HashSlots& slots, SlotIndex::Position from,
                                                 SlotIndex::Visitor visit);
  std::size_t rough_slot_size(std::size_t slot) { return complete_slot_index().rough_size(slot); }

  // Paging and eviction.

  Pager& pager() { return pager_; }
  PageOut& page_out() { return page_out_; }
  Sweeper& sweeper() { return sweeper_; }

  void set_eviction(EvictionPolicy policy) { contents_.usage.set_policy(policy); }
  [[nodiscard]] const EvictionPolicy& eviction() const { return contents_.usage.policy(); }
  [[nodiscard]] unsigned frequency_of(const Key& key) const {
    const Record record = key.live_record();
    return record && record.rating() ? contents_.usage.frequency(*record.rating()) : 0;
  }
  [[nodiscard]] std::size_t evictable_keys() const {
    return now() < finds_no_victim_until_ ? 0 : evictor_.candidates();
  }
  /// About how much of the live bytes those take.
  [[nodiscard]] std::size_t evictable_bytes() const;
  /// Evicts a slice of keys, or until the live ones take no more than this. Returns whether any.
  /// Up to `deferring_bytes` it leaves that to other members' homes, if their keys are the colder.
  bool evict(std::size_t live_bytes, std::size_t deferring_bytes = 0);

  /// The reads that other members should hear of, since the last call; and theirs. Throws
  /// `DecodeError`.
  std::string take_reads() { return reads_.take(); }
  void merge_reads(std::string_view reads);

  // Background work.

  /// Does a slice of each long job, and returns whether there is more to do at once.
  bool work();

  /// Takes a slice of the keys whose deadlines have passed out of the live table. Returns whether
  /// more are left.
  bool lapse();

  [[nodiscard]] bool has_held_keys() const { return merging_ || !contents_.rebuilding.empty(); }
  [[nodiscard]] bool is_held(Db db, std::string_view name) const;

  /// It changes when a command that has had to wait may be able to run.
  [[nodiscard]] std::uint64_t release_count() const { return contents_.releases; }

  /// Writes the expiry of some keys in memory whose deadlines have passed, and that are its duty.
  /// Returns whether more are left. It does nothing while it is merging.
  bool expire(ExpiryDuty duty);

  /// Writes that this node has given up the drafts which have lost.
  void close_drafts();

  /// Stands for the tombstones that there are now, and the drafts and bit patches, which wait for
  /// the same. Nothing if there are none. It replaces the last mark.
  std::optional<std::uint64_t> mark_tombstones();

  /// Drops some of those tombstones, and returns false if none was left in memory; the sweeper
  /// takes the rest. No write that is older than they are may be merged afterwards.
  bool forget(std::uint64_t mark);

  /// While tombstones wait, drops some notes of those that have been written over. Returns whether
  /// there was any need.
  bool tidy_tombstones();

  /// Drops everything, leaving no tombstone. The clock stays.
  void clear();

 private:
  friend class Dropper;
  friend class Snapshot;

  struct Merging {
    Survey survey;
    DeltaReader reader;
    KeyTest is_void;
    PageWait next_slice;
  };

  void merge_slice(DeltaReader& reader, const KeyTest& is_void);
  void merge_with_events(const Delta& delta);
  void go_on_merging();
  bool go_on_dropping();
  SlotIndex& complete_slot_index();
  bool work_on_slot_index();
  void look_at_others_keys_again();
  bool fold_patches();
  void go_on_rebuilding(std::size_t count);
  void release(Db db, std::string_view name);
  void release_all();

  ClockMode mode_;
  Nanoseconds now_ = 0;
  bool is_replaying_ = false;
  Random random_;
  Contents contents_;
  OpenBatch batch_{contents_};
  Pager pager_{contents_};
  PageOut page_out_{contents_, pager_, batch_};
  Sweeper sweeper_{contents_, pager_, batch_};
  Flusher flusher_{contents_, batch_, pager_};
  Evictor evictor_{contents_, random_};
  ReadList reads_;

  // Keys from before the eviction policy was set, which have since been read. A command that has
  // one open cannot rewrite its record, so the next background work does.
  static constexpr std::size_t kMaxUnrated = 65'536;
  std::vector<std::pair<Db, std::string>> unrated_;

  PeerEvents peer_events_{contents_.events};
  Counts counts_;
  std::optional<Merging> merging_;
  std::shared_ptr<Dropper> dropper_;
  std::uint64_t voidings_ = 0;
  std::uint64_t route_changes_ = 0;
  Milliseconds next_look_at_others_keys_ = 0;
  Milliseconds defers_until_ = 0;
  Milliseconds finds_no_victim_until_ = 0;  // All that it has tried were other homes'.
  std::function<void()> between_slices_;
  bool is_size_awaited_ = false;
};

}  // namespace joinery::keyspace
