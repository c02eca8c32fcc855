#pragma once

#include "keyspace/contents.hpp"

#include <set>

namespace joinery::keyspace {

/// What has been written here and is not yet a batch. Take it before merging another's deltas.
class OpenBatch {
 public:
  explicit OpenBatch(Contents& contents) : contents_(contents) {}

  void add(Db db, std::string_view key, Place place, const State& delta);

  [[nodiscard]] bool empty() const { return deltas_.empty() && rewritten_.empty(); }
  [[nodiscard]] std::size_t size() const { return deltas_.size(); }

  /// Appends the list of deltas to `head`, and starts another.
  std::string take(std::string head = {});

 private:
  Contents& contents_;
  DeltaWriter deltas_;
  // Long strings that were edited in place. Only the last value of each is listed, or a transaction
  // of appends would grow with the square of its length.
  std::set<std::pair<Db, std::string>> rewritten_;
};

}  // namespace joinery::keyspace
