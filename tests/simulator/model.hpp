#pragma once

#include "keyspace/cell.hpp"
#include "replication/format/version_vector.hpp"

#include <map>
#include <string>
#include <vector>

namespace joinery::simulator {

using keyspace::Milliseconds;
using replication::Head;
using replication::VersionVector;

/// What a key reads as: its elements' values, or under "" a string's. Every value is a number.
using Reading = std::map<std::string, std::int64_t>;

struct Write {
  enum class Verb : std::uint8_t { put, remove, add, erase, reset, expire, carry, evict };

  Verb verb;
  std::size_t key;
  std::string element;
  std::int64_t number = 0;
  /// What it carries, or makes the key's if it `sets_deadline`.
  std::optional<Milliseconds> deadline;

  ReplicaId author;
  Head batch;
  Stamp stamp;
  std::uint64_t epoch = 0;
  /// It deletes at level 2, and so yields to a deadline that a later write carries.
  bool yields = false;
  /// If it ends an emptied key's life, "later" is later than this, the last that it had seen.
  std::optional<Stamp> seen;

  /// For a list's element that is changed or removed, which keeps the stamp of its push.
  std::optional<Stamp> born;
  /// Of the puts that share a stamp, the one with the greatest wins.
  Stamp version;
  /// It adds to a HyperLogLog, in which each bit of the number is a register.
  bool is_union = false;

  [[nodiscard]] bool replaces_key() const {
    return verb == Verb::erase || verb == Verb::reset || (verb == Verb::put && element.empty());
  }
  [[nodiscard]] bool sets_deadline() const { return verb == Verb::expire || replaces_key(); }

  /// Of one that gives the key a deadline: the deletion that its passing amounts to.
  [[nodiscard]] Write expiry() const;

  /// What one Redis would do.
  void apply_to(Reading& reading) const;
};

/// What a member has to go by: the batches that it holds, and its time.
struct View {
  VersionVector seen;
  Milliseconds now;
  keyspace::Level level = keyspace::Level::one;
};

/// The users' rule, written down plainly: a key reads as one Redis would after the writes of its
/// latest epoch, in stamp order, and a site's increments all take the stamp of its first one since
/// the last overwrite that it had seen. Expiry is a deletion stamped at the deadline. Where a
/// deletion leaves no deadline, the last write after it that saw one brings that back. The model
/// merges nothing, and shares no code with the keyspace.
class Model {
 public:
  /// A run goes on from this batch of an earlier one.
  void begin_run(replication::RunId run, Head parent) { parents_.try_emplace(run, parent); }

  /// Takes a client's write, with the stamp that its member's clock shows afterwards.
  void record(Write write, const View& view);

  /// Takes one that a member has made by itself, just as it is.
  void append(Write write) { writes_[write.key].push_back(std::move(write)); }

  [[nodiscard]] Reading read(std::size_t key, const View& view) const;
  [[nodiscard]] std::optional<Milliseconds> deadline(std::size_t key, const View& view) const;

  /// All that has ever been written to the key, whoever holds it.
  [[nodiscard]] const std::vector<Write>& writes(std::size_t key) { return writes_[key]; }

  /// Whether a writer's batches up to `last` include this one.
  [[nodiscard]] bool includes(Head last, Head batch) const;
  [[nodiscard]] bool includes(const VersionVector& seen, const Write& write) const {
    return includes(replication::head_in(seen, write.author), write.batch);
  }

 private:
  /// Those of the latest epoch, in stamp order, with the expiry if it is due.
  [[nodiscard]] std::vector<Write> current(std::size_t key, const View& view) const;

  void record_side_effects(Write& write, const View& view);
  void record_carried(const Write& write, const View& view);

  std::map<replication::RunId, Head> parents_;
  std::map<std::size_t, std::vector<Write>> writes_;
};

}  // namespace joinery::simulator
