#pragma once

#include "keyspace/contents.hpp"

#include <map>

namespace joinery::keyspace {

/// What has been written here and is not yet a batch. Take it before merging another's deltas.
class OpenBatch {
 public:
  explicit OpenBatch(Contents& contents) : contents_(contents) {}

  void add(Db db, std::string_view key, Place place, const State& delta);

  [[nodiscard]] bool empty() const { return deltas_.empty() && rewritten_.empty(); }

  /// About what `take` would give. It only grows until then.
  [[nodiscard]] std::size_t size() const { return deltas_.size() + rewritten_bytes_; }

  /// Whether `take` will read this key's value, which must then stay in memory.
  [[nodiscard]] bool is_rewriting(Db db, std::string_view key) const {
    return !rewritten_.empty() && rewritten_.contains({db, std::string(key)});
  }

  /// The homes whose keys it has written to.
  std::set<Prefix> take_homes() { return std::exchange(homes_, {}); }
  /// It writes to any of the database's keys.
  void note_homes_in(Db db);

  /// The list itself, for deltas that need no look.
  DeltaWriter& deltas() { return deltas_; }

  /// Appends the list of deltas to `head`, and starts another.
  std::string take(std::string head = {});

 private:
  Contents& contents_;
  DeltaWriter deltas_;
  std::set<Prefix> homes_;
  // Long strings that were edited in place. Only the last value of each is listed, or a transaction
  // of appends would grow with the square of its length.
  std::map<std::pair<Db, std::string>, std::size_t>
      rewritten_;  // With the most that each has taken.
  std::size_t rewritten_bytes_ = 0;
};

}  // namespace joinery::keyspace
