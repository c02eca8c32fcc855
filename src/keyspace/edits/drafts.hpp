#pragma once

#include "keyspace/delta.hpp"

#include <deque>
#include <map>
#include <memory>

namespace joinery::keyspace {

/// Long strings that have lost their place here, and that their writers may still be editing.
///
/// `APPEND` writes a whole new value, but a writer that edits its own value again sends only a
/// `Splice`. Say that b does so while a overwrites the key. If b's edit is the later, a needs b's
/// earlier value to make sense of it. So such a value is marked as a *draft*, and is kept here when
/// it loses: until its writer says that it has seen that, or until a tombstone would be forgotten.
class Drafts {
 public:
  struct Draft {
    Db db;
    std::string key;
    Stamp stamp;
    std::string value;
  };

  using Copies = std::deque<std::shared_ptr<const Draft>>;

  [[nodiscard]] bool empty() const { return kept_.empty(); }
  [[nodiscard]] std::size_t size() const { return kept_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// It replaces any earlier one of that writer's.
  void keep(Draft draft);
  /// Takes out the one with just this stamp.
  std::optional<std::string> take(Db db, std::string_view key, const Stamp& stamp);
  /// Its writer edits no value of that key any more that has this stamp or an earlier.
  void close(Db db, std::string_view key, const Stamp& stamp);

  /// A draft of this node's own has lost, and the peers should be told. They need not be.
  void note_own_loss(Db db, std::string_view key, const Stamp& stamp);
  std::vector<Draft> take_own_losses() { return std::exchange(own_losses_, {}); }

  /// Those that there are now may go with `forget_marked`.
  void mark();
  void forget_marked();

  /// For a snapshot: all that there are now. While it lives, any that is kept is added to it.
  std::shared_ptr<Copies> follow();

  /// A peer's batches are merged while a snapshot is loaded, so a splice can then come before the
  /// value that it edits. Such deltas are added to this list, if there is one.
  std::optional<DeltaWriter> early;

  void clear();

 private:
  using Name = std::tuple<Db, std::string, ReplicaId>;

  struct Kept {
    std::shared_ptr<Draft> draft;
    bool is_marked = false;
  };

  std::shared_ptr<Draft> remove(std::map<Name, Kept>::iterator kept);

  std::map<Name, Kept> kept_;
  std::size_t bytes_ = 0;
  std::vector<Draft> own_losses_;
  std::vector<std::weak_ptr<Copies>> followers_;
};

}  // namespace joinery::keyspace
