#pragma once

#include "keyspace/cell.hpp"
#include "replication/format/version_vector.hpp"

#include <map>
#include <string>
#include <vector>

namespace joinery::simulator {

using replication::Head;
using replication::VersionVector;

/// What a key reads as: its elements' values, or under "" a string's. Every value is a number.
using Reading = std::map<std::string, std::int64_t>;

struct Write {
  enum class Verb : std::uint8_t { put, remove, add, erase, reset };

  Verb verb;
  std::size_t key;
  std::string element;
  std::int64_t number = 0;

  Head batch;
  Stamp stamp;  ///< Its writer is the batch's.
  std::uint64_t epoch = 0;

  /// What one Redis would do.
  void apply_to(Reading& reading) const;
};

/// The users' rule, written down plainly: a key reads as one Redis would after the writes of its
/// latest epoch, in stamp order, and a site's increments all take the stamp of its first one since
/// the last overwrite that it had seen. It merges nothing, and shares no code with the keyspace.
class Model {
 public:
  /// A run goes on from this batch of an earlier one.
  void begin_run(replication::RunId run, Head parent) { parents_.try_emplace(run, parent); }

  /// Takes a write with the stamp that its writer's clock shows, made after seeing these batches.
  void record(Write write, const VersionVector& seen);

  [[nodiscard]] Reading read(std::size_t key, const VersionVector& seen) const;

  /// Whether a writer's batches up to `last` include this one.
  [[nodiscard]] bool includes(Head last, Head batch) const;

 private:
  /// Those of the latest epoch, in stamp order.
  [[nodiscard]] std::vector<const Write*> current(std::size_t key, const VersionVector& seen) const;

  std::map<replication::RunId, Head> parents_;
  std::map<std::size_t, std::vector<Write>> writes_;
};

}  // namespace joinery::simulator
