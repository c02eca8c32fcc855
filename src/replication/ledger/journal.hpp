#pragma once

#include "keyspace/homes/archive.hpp"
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

  /// A place for a home's cells that are about to be dropped, or null. If they are a loss, it is
  /// kept for an operator. Otherwise it is a spare.
  virtual std::unique_ptr<keyspace::Archive> archive(const std::string& /*name*/,
                                                     bool /*is_loss*/) {
    return nullptr;
  }
  virtual void discard_spare_archives() {}

  /// Where the next entry will go.
  [[nodiscard]] virtual Position end() const = 0;
};

}  // namespace joinery::replication
