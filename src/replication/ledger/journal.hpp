#pragma once

#include "keyspace/position.hpp"

#include <memory>
#include <string>

namespace joinery::replication {

using keyspace::Position;

/// Where a replica's entries go. Whoever keeps it tells the replica when they are durable.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual Position append(std::string entry) = 0;
  [[nodiscard]] virtual std::shared_ptr<const std::string> read(Position position) const = 0;

  /// Where the next entry will go.
  [[nodiscard]] virtual Position end() const = 0;
};

}  // namespace joinery::replication
