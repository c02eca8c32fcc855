#pragma once

#include <joinery/detail/patch.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace joinery::detail {

inline constexpr unsigned kCounterBits = 40;
inline constexpr std::uint64_t kMaxCounter = (std::uint64_t{1} << kCounterBits) - 1;
inline constexpr std::size_t kMaxReplicas = std::size_t{1} << 22U;

inline Id make_id(std::size_t replica, std::uint64_t counter) {
  return (replica << kCounterBits) | counter;
}
inline std::size_t replica_of(Id id) { return id >> kCounterBits; }
inline std::uint64_t counter_of(Id id) { return id & kMaxCounter; }

inline Run run_of(Id first, std::uint64_t length = 1) {
  return {.first = first, .last = first + length - 1};
}
inline std::uint64_t length_of(Run run) { return run.last - run.first + 1; }

/// A document's table of replicas, in the order in which it met them, and the ids that it has seen.
class Replicas {
 public:
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const ReplicaId& name(std::size_t replica) const { return entries_[replica].name; }
  [[nodiscard]] const CounterSet& seen(std::size_t replica) const { return entries_[replica].seen; }
  [[nodiscard]] CounterSet& seen(std::size_t replica) { return entries_[replica].seen; }

  /// Adds the replica if it is new.
  std::size_t index(const ReplicaId& name) {
    if (latest_ >= size() || entries_[latest_].name != name) latest_ = look_up(name);
    return latest_;
  }

  /// The order of dots, which is the same at every replica.
  [[nodiscard]] bool precedes(Id a, Id b) const {
    return replica_of(a) == replica_of(b) ? a < b : name(replica_of(a)) < name(replica_of(b));
  }

  [[nodiscard]] ItemId item_id(Id id) const;

  /// Nothing if no such id can have been seen.
  [[nodiscard]] std::optional<Id> find(const ItemId& item) const;

 private:
  struct Entry {
    ReplicaId name;
    CounterSet seen;
  };

  std::size_t look_up(const ReplicaId& name);

  std::vector<Entry> entries_;
  std::map<ReplicaId, std::size_t> indexes_;
  std::size_t latest_ = 0;
};

/// Turns ids of one table of replicas into those of another.
struct Translation {
  Id operator()(Id id) const {
    return id == 0 || indexes.empty() ? id : make_id(indexes[replica_of(id)], counter_of(id));
  }
  Run operator()(Run run) const { return run_of((*this)(run.first), length_of(run)); }
  Anchor operator()(Anchor anchor) const { return {(*this)(anchor.id), anchor.is_left}; }

  boost::container::small_vector<std::size_t, 4> indexes;  ///< Empty if the tables are the same.
};

}  // namespace joinery::detail
