#pragma once

#include "keyspace/types/stream_cells.hpp"
#include "simulator/machine.hpp"
#include "simulator/model.hpp"

namespace joinery::simulator {

/// Clients of one stream with one consumer group. A member must offer each entry that has been
/// delivered nowhere, however late it came, and none that it knows to have been.
class GroupAudit {
 public:
  static constexpr keyspace::Db kDb = 15;

  GroupAudit(const Model& model, keyspace::Random& random) : model_(model), random_(random) {}

  /// Adds, reads or starts again. `view` includes the open batch. Says which.
  std::string act(Machine& machine, const View& view);

  /// Throws `Violation`.
  void check(Machine& machine, const View& view) const;

 private:
  struct Delivery {
    Stamp start;  // Of the group.
    Stamp entry;
    keyspace::StreamId id;
    Write write;
  };

  const Model& model_;
  keyspace::Random& random_;
  std::vector<Delivery> deliveries_;
};

}  // namespace joinery::simulator
