#pragma once

#include "admin/additions.hpp"
#include "admin/new_file.hpp"

namespace joinery::admin {

/// Writes one writer's deltas to a file as Redis commands, in RESP, to be replayed at any later
/// time.
///
/// By then a deadline may have passed, and setting it deletes the key. After `SET k 1 EX 5` and
/// `INCR k`, the increment would make a key that never expires. So a key's deadline is written
/// last: where the key expired, or at the end of the file. One that was replaced is not written at
/// all.
class ReplayScript {
 public:
  ReplayScript(NewFile& file, keyspace::Milliseconds now) : file_(file), now_(now) {}

  /// Takes a client's delta. `earlier` may hold what its key was before it.
  void add(const keyspace::Delta& delta, const keyspace::Key& earlier);

  /// Takes any other delta of the writer's.
  void pass_over(const keyspace::Delta& delta);

  /// Writes the additions and the deadlines that are left.
  void finish();

  [[nodiscard]] std::size_t commands() const { return commands_; }
  [[nodiscard]] std::size_t unknown_increments() const { return cells_.unknown_increments(); }

 private:
  using Command = ReplayCommands::Command;
  using KeyName = std::pair<keyspace::Db, std::string>;

  struct Deadline {
    keyspace::Milliseconds time = 0;
    bool is_replayed = false;  // The script sets it. Otherwise the cluster has it already.
    // Writes to a key that the cluster has expired since. They count only if it was renewed.
    bool has_passed = false;
    std::vector<Command> held;
  };

  void add_to_living_key(const KeyName& key, const keyspace::Delta& delta,
                         const keyspace::Key& earlier);
  void write_additions(const KeyName& key);
  void lift_deadline(const KeyName& key);
  void write_deadline(const KeyName& key, const Deadline& deadline);
  void write(keyspace::Db db, const std::vector<Command>& commands);

  NewFile& file_;
  keyspace::Milliseconds now_;
  ReplayCommands cells_;
  std::map<KeyName, Deadline> deadlines_;
  std::map<KeyName, Additions> additions_;
  std::optional<keyspace::Db> db_;
  std::size_t commands_ = 0;
};

}  // namespace joinery::admin
