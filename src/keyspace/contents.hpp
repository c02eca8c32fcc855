#pragma once

#include "keyspace/collection.hpp"
#include "keyspace/delta.hpp"
#include "keyspace/watches.hpp"

#include <absl/container/btree_set.h>

#include <deque>

namespace joinery::keyspace {

struct Database {
  explicit Database(std::uint64_t hash_seed) : keys(hash_seed) {}
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() {
    keys.scan(0, SIZE_MAX, [](Record record) { delete record.collections(); });
  }

  Table keys;  ///< Tombstones too.
  absl::btree_multiset<std::pair<Milliseconds, Hash>> deadlines;
  std::size_t size = 0;  ///< Keys with content, expired or not.
  std::size_t collection_bytes = 0;
  std::size_t tombstones = 0;
  std::size_t conflicts = 0;  ///< Keys with content of several kinds.
};

/// The tombstones in the order in which they appeared, as lists of deltas.
class Graveyard {
 public:
  void bury(Db db, std::string_view key, Place place, const State& state) {
    open_.add(db, key, place, state);
    if (open_.size() >= kListBytes) closed_.push_back(open_.take());
  }

  [[nodiscard]] bool empty() const { return closed_.empty() && open_.empty(); }

  /// Stands for all the tombstones so far.
  std::uint64_t mark() {
    if (!open_.empty()) closed_.push_back(open_.take());
    return taken_ + closed_.size();
  }

  /// The oldest list, if it is from before the mark.
  std::optional<std::string> take_before(std::uint64_t mark) {
    if (taken_ >= mark || closed_.empty()) return std::nullopt;
    std::string oldest = std::move(closed_.front());
    closed_.pop_front();
    ++taken_;
    return oldest;
  }

 private:
  static constexpr std::size_t kListBytes = 16'384;

  std::deque<std::string> closed_;
  std::uint64_t taken_ = 0;
  DeltaWriter open_;
};

/// All that a keyspace stores. Only `StoredKey` changes the keys.
struct Contents {
  Context context;
  std::array<std::unique_ptr<Database>, kDatabases> databases;
  Graveyard graveyard;
  Watches watches;
};

}  // namespace joinery::keyspace
