#include "simulator/expiry_audit.hpp"

#include "simulator/violation.hpp"

namespace joinery::simulator {
namespace {

// Of the key, or of just its deadline.
Write deletion_in(const replication::Batch& batch, const keyspace::Delta& delta) {
  const auto& [cell, deadline] = delta.state.state();
  const bool is_carried = deadline.written.stamp().time == 0;
  const Write::Verb clearing = is_carried ? Write::Verb::carry : Write::Verb::expire;
  return {.verb = cell.is_blank() ? clearing : Write::Verb::erase,
          .key = delta.db,
          .author = batch.writer,
          .batch = batch.head,
          .stamp = is_carried ? deadline.carried.stamp : deadline.written.stamp(),
          .epoch = delta.state.number(),
          .yields = deadline.is_deleted};
}

}  // namespace

std::size_t ExpiryAudit::observe(Machine& machine) {
  latest_time(machine);
  std::size_t count = 0;
  for (const Disk::Bytes& bytes : machine.disk.take_appended()) {
    const replication::Entry entry = replication::read_entry(*bytes);
    const auto* batch = std::get_if<replication::Batch>(&entry);
    if (batch == nullptr || batch->writer != machine.ledger().writer()) continue;
    for (keyspace::DeltaReader reader(batch->deltas.bytes); !reader.done();) {
      const keyspace::Delta delta = reader.next();
      const auto& [cell, deadline] = delta.state.state();
      if (delta.db >= keys_ || !delta.place.is_own() || cell.exists() || deadline.value()) continue;
      if (deadline.is_blank()) {
        if (!cell.is_blank()) admit_eviction(machine, *batch, delta);
        continue;
      }
      if (admit(machine, deletion_in(*batch, delta))) ++count;
    }
  }
  return count;
}

void ExpiryAudit::admit_eviction(Machine& machine, const replication::Batch& batch,
                                 const keyspace::Delta& delta) {
  const Write eviction{.verb = Write::Verb::evict,
                       .key = delta.db,
                       .author = batch.writer,
                       .batch = batch.head,
                       .stamp = delta.state.state().cell.base.stamp(),
                       .epoch = delta.state.number()};
  const auto is_victim = [&](const Write& other) {
    return other.stamp == eviction.stamp && other.epoch == eviction.epoch;
  };
  if (!machine.keyspace().eviction().evicts() ||
      std::ranges::none_of(model_.writes(eviction.key), is_victim))
    throw Violation("{} evicts key {} with no policy, or at a stamp that is no write's",
                    machine.name(), eviction.key);
  model_.append(eviction);
  ++evictions_;
}

// It is a deletion, or it clears the deadline of a key that has gone. Returns false for a client's.
bool ExpiryAudit::admit(Machine& machine, const Write& write) {
  const std::vector<Write>& writes = model_.writes(write.key);
  const auto is_same = [&](const Write& other) {
    return other.verb == write.verb && other.stamp == write.stamp && other.batch == write.batch &&
           !other.deadline;
  };
  if (std::ranges::any_of(writes, is_same)) return false;

  const auto cause = std::ranges::find_if(writes, [&](const Write& other) {
    if (!other.deadline || other.epoch != write.epoch) return false;
    if (write.verb != Write::Verb::erase) return other.stamp == write.stamp;
    return other.expiry().stamp == write.stamp && other.deadline < machine.keyspace().now();
  });
  if (cause == writes.end())
    throw Violation("{} deletes key {} or its deadline for no reason", machine.name(), write.key);
  // Two writes may give the same deadline. The later is the one that counts.
  if (write.verb == Write::Verb::erase) {
    Write latest = *cause;
    for (const Write& other : writes) {
      if (other.deadline && other.expiry().stamp == write.stamp && other.stamp > latest.stamp)
        latest = other;
    }
    expired_.push_back(std::move(latest));
  }
  model_.append(write);
  return true;
}

void ExpiryAudit::note_renewal(Machine& machine, const Write& write) {
  renewals_.push_back({write, latest_time(machine)});
}

void ExpiryAudit::check_renewals(const VersionVector& kept) const {
  for (const Write& expired : expired_) {
    for (const auto& [renewal, made_by] : renewals_) {
      if (renewal.key == expired.key && renewal.epoch == expired.epoch &&
          renewal.stamp > expired.stamp && made_by <= expired.deadline &&
          model_.includes(kept, renewal)) {
        throw Violation("key {} was deleted at its deadline, though {} had renewed it in time",
                        renewal.key, renewal.author.name());
      }
    }
  }
}

// A clock can be further back after a restart.
Milliseconds ExpiryAudit::latest_time(Machine& machine) {
  Milliseconds& latest = latest_times_[machine.name()];
  return latest = std::max(latest, machine.keyspace().now());
}

}  // namespace joinery::simulator
