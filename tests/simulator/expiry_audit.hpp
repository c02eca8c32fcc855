#pragma once

#include "simulator/machine.hpp"
#include "simulator/model.hpp"

namespace joinery::simulator {

/// Watches the deletions that members write by themselves. Each must be the expiry of a deadline
/// that has passed, or an eviction, and it then joins the model's writes. Throws `Violation`.
class ExpiryAudit {
 public:
  /// The model's keys are in the databases below `keys`, one in each.
  ExpiryAudit(Model& model, std::size_t keys) : model_(model), keys_(keys) {}

  /// Looks at the batches that the machine has made since the last call. Returns how many such
  /// deletions there were.
  std::size_t observe(Machine& machine);

  [[nodiscard]] std::size_t evictions() const { return evictions_; }

  /// A client has just changed a deadline.
  void note_renewal(Machine& machine, const Write& write);

  /// Checks that none of those deletions beat a renewal that was made before the deadline.
  void check_renewals(const VersionVector& kept) const;

 private:
  struct Renewal {
    Write write;
    Milliseconds made_by = 0;  // The latest time that its member had ever shown.
  };

  void admit_eviction(Machine& machine, const replication::Batch& batch,
                      const keyspace::Delta& delta);
  bool admit(Machine& machine, const Write& write);
  Milliseconds latest_time(Machine& machine);

  Model& model_;
  std::size_t keys_;
  std::size_t evictions_ = 0;
  std::map<std::string, Milliseconds> latest_times_;
  std::vector<Renewal> renewals_;
  std::vector<Write> expired_;  // The writes that gave those deadlines.
};

}  // namespace joinery::simulator
