#pragma once

#include "keyspace/level.hpp"
#include "keyspace/position.hpp"

#include <memory>
#include <string>

namespace joinery::replication {

using keyspace::Position;

/// Where a replica's entries go. Its owner tells the ledger when they are durable.
class Journal {
 public:
  using Bytes = std::shared_ptr<const std::string>;

  virtual ~Journal() = default;

  virtual Position append(Bytes entry) = 0;

  /// Entries of this level are about to be appended. Before any is stored, the journal is marked so
  /// that a program which cannot read them refuses it.
  virtual void raise_level(keyspace::Level level) = 0;

  /// It may wait for the disk, so a replica calls it only before it has started.
  [[nodiscard]] virtual Bytes read(Position position) const = 0;

  /// Never waits. Null means "not yet": the owner then reads the entry in the background, and gives
  /// the replica another turn once it has.
  virtual Bytes try_read(Position position) { return read(position); }

  /// Where the next entry will go.
  [[nodiscard]] virtual Position end() const = 0;
};

}  // namespace joinery::replication
