#pragma once

#include "keyspace/keyspace.hpp"

namespace joinery::engine {

/// Keeps the data within its memory. It evicts live keys, if the policy allows, and has dormant
/// cells paged out or dropped. It never deletes a key that another member may have renewed.
class MemoryLimit {
 public:
  /// What is going to become of dormant cells that are left alone.
  enum class Outlook : std::uint8_t {
    dropped_at_once,
    dropped_soon,
    held_up,
  };

  enum class Eviction : std::uint8_t { now, after_this_command, impossible };

  enum class Room : std::uint8_t {
    enough,
    coming,  ///< Writes should wait for it.
    none,
  };

  /// A limit of 0 is none.
  MemoryLimit(keyspace::Keyspace& keyspace, std::uint64_t limit)
      : keyspace_(keyspace), limit_(limit) {}

  void set_limit(std::uint64_t limit) { limit_ = limit; }

  /// Does a slice of work, and returns whether there is more to do at once.
  bool step(Outlook outlook, Eviction eviction);

  /// As of the last step.
  [[nodiscard]] Room room() const { return room_; }
  /// As of the last step: dormant cells come faster than they are paged out.
  [[nodiscard]] bool is_behind() const { return is_behind_; }
  [[nodiscard]] bool waits_for_disk() const { return waits_for_disk_; }

  [[nodiscard]] bool is_passed() const { return limit_ != 0 && keyspace_.footprint().all > limit_; }
  [[nodiscard]] bool is_near() const { return limit_ != 0 && keyspace_.footprint().all > goal(); }

  /// What holds the memory, and what to do, as a sentence or two.
  [[nodiscard]] std::string explanation() const;

 private:
  using Outcome = keyspace::PageOut::Outcome;

  [[nodiscard]] std::uint64_t goal() const;
  [[nodiscard]] bool is_passed_by_pinned_keys() const;
  Outcome free_dormant(Outlook outlook);

  keyspace::Keyspace& keyspace_;
  std::uint64_t limit_;
  Room room_ = Room::enough;
  bool is_behind_ = false;
  bool waits_for_disk_ = false;
};

}  // namespace joinery::engine
