#pragma once

#include <joinery/detail/causal_context.hpp>
#include <joinery/detail/nan.hpp>

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

namespace joinery::detail {

using Dots = boost::container::small_vector<Dot, 2>;

/// Whether a store also finds its rows by value.
enum class Lookup : std::uint8_t { by_dot, by_dot_and_value };

/// The writes that are still in force, each a dot and a value.
///
/// Rows lie side by side in one array. Each index is a hash table whose chains run through the rows
/// themselves, so a value is stored once and a row needs no allocation of its own. A store of a few
/// rows, such as a delta, builds no index and is searched from end to end.
template <class T, Lookup kLookup = Lookup::by_dot>
class DotStore {
  static constexpr bool kHasValueIndex = kLookup == Lookup::by_dot_and_value;
  static constexpr std::size_t kByDot = 0;
  static constexpr std::size_t kByValue = 1;
  static constexpr std::size_t kIndexes = kHasValueIndex ? 2 : 1;
  using Link = std::uint32_t;  // The number of a row.

 public:
  struct Row {
    template <class Value>
    Row(Dot name, Value&& written) : dot(std::move(name)), value(std::forward<Value>(written)) {}

    Dot dot;
    T value;
    std::array<Link, kIndexes> next{};
  };

  /// In no particular order.
  [[nodiscard]] const auto& rows() const { return rows_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] bool contains(const Dot& dot) const { return find(dot) != nullptr; }

  /// Null if there is no such row.
  [[nodiscard]] const Row* find(const Dot& dot) const {
    return search<kByDot>(hash_of(dot), [&](const Row& row) { return row.dot == dot; });
  }

  /// Always the same one of the rows that hold the value, or null.
  [[nodiscard]] const Row* find_value(const T& value) const {
    return search<kByValue>(hash_of_value(value),
                            [&](const Row& row) { return row.value == value; });
  }

  /// How many different values there are.
  [[nodiscard]] std::size_t distinct() const { return size() - repeats_; }

  [[nodiscard]] Dots dots() const {
    Dots dots;
    for (const Row& row : rows_) dots.push_back(row.dot);
    return dots;
  }

  [[nodiscard]] Dots dots_of(const T& value) const {
    Dots dots;
    (void)search<kByValue>(hash_of_value(value), [&](const Row& row) {
      if (row.value != value) return false;
      dots.push_back(row.dot);
      return repeats_ == 0;
    });
    return dots;
  }

  /// Calls `visit(dot, value)` for each row.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Row& row : rows_) visit(row.dot, row.value);
  }

  /// The dot must be new to the store.
  template <class Value>
  void insert(Dot dot, Value&& value) {
    if (size() == kNone) throw std::length_error("a state cannot hold 2^32 values or more");
    if constexpr (kHasValueIndex) {
      if (find_value(value) != nullptr) ++repeats_;
    }
    rows_.emplace_back(std::move(dot), std::forward<Value>(value));
    if (size() > std::max(kUnindexed, buckets() / 2)) {
      rebuild();
    } else if (is_indexed()) {
      link(static_cast<Link>(size() - 1));
    }
  }

  /// Returns whether the dot was there.
  bool erase(const Dot& dot) {
    const Row* found = find(dot);
    if (found == nullptr) return false;
    const auto gap = static_cast<Link>(found - rows_.data());
    const auto last = static_cast<Link>(size() - 1);
    if (is_repeated(*found)) --repeats_;
    if (is_indexed()) {
      redirect(gap, found->next);
      if (gap != last) redirect(last, filled_with(gap));
    }
    if (gap != last) rows_[gap] = std::move(rows_[last]);
    rows_.pop_back();
    if (size() < buckets() / 16) {
      rows_.shrink_to_fit();
      rebuild();
    }
    return true;
  }

  friend bool operator==(const DotStore& a, const DotStore& b) {
    return a.size() == b.size() && std::ranges::all_of(a.rows_, [&](const Row& row) {
             const Row* twin = b.find(row.dot);
             return twin != nullptr &&
                    (twin->value == row.value || (holds_nan(twin->value) && holds_nan(row.value)));
           });
  }

 private:
  static constexpr Link kNone = ~Link{0};
  static constexpr std::size_t kUnindexed = 8;

  static std::size_t scatter(std::uint64_t bits) {
    const auto product = static_cast<Total>(bits) * 0x4f1bbcdcbfa53e0b;
    return static_cast<std::size_t>(product ^ (product >> 64));
  }

  // A replica's consecutive dots get consecutive buckets, which keeps adding in the cache.
  static std::size_t hash_of(const Dot& dot) {
    return scatter(std::hash<ReplicaId>{}(dot.replica) + (dot.counter >> 10)) + dot.counter;
  }

  static std::size_t hash_of_value(const T& value) { return scatter(std::hash<T>{}(value)); }

  static std::array<std::size_t, kIndexes> hashes_of(const Row& row) {
    if constexpr (kHasValueIndex) {
      return {hash_of(row.dot), hash_of_value(row.value)};
    } else {
      return {hash_of(row.dot)};
    }
  }

  static std::array<Link, kIndexes> filled_with(Link link) {
    std::array<Link, kIndexes> links{};
    links.fill(link);
    return links;
  }

  [[nodiscard]] bool is_indexed() const { return !heads_.empty(); }
  [[nodiscard]] std::size_t buckets() const { return heads_.size() / kIndexes; }

  [[nodiscard]] std::size_t bucket(std::size_t index, std::size_t hash) const {
    return (index * buckets()) + (hash & (buckets() - 1));
  }

  // The first row that matches, among those that could have the hash.
  template <std::size_t kIndex, class Matches>
  [[nodiscard]] const Row* search(std::size_t hash, Matches matches) const {
    if (!is_indexed()) {
      for (const Row& row : rows_) {
        if (matches(row)) return &row;
      }
      return nullptr;
    }
    for (Link at = heads_[bucket(kIndex, hash)]; at != kNone; at = rows_[at].next[kIndex]) {
      if (matches(rows_[at])) return &rows_[at];
    }
    return nullptr;
  }

  [[nodiscard]] bool is_repeated(const Row& row) const {
    if constexpr (kHasValueIndex) {
      return repeats_ > 0 && dots_of(row.value).size() > 1;
    } else {
      return false;
    }
  }

  void link(Link row) {
    const auto hashes = hashes_of(rows_[row]);
    for (std::size_t index = 0; index < kIndexes; ++index) {
      rows_[row].next[index] = std::exchange(heads_[bucket(index, hashes[index])], row);
    }
  }

  // In each index, makes the link that leads to `row` lead elsewhere.
  void redirect(Link row, std::array<Link, kIndexes> targets) {
    const auto hashes = hashes_of(rows_[row]);
    for (std::size_t index = 0; index < kIndexes; ++index) {
      Link* at = &heads_[bucket(index, hashes[index])];
      while (*at != row) at = &rows_[*at].next[index];
      *at = targets[index];
    }
  }

  void rebuild() {
    const std::size_t buckets = size() <= kUnindexed ? 0 : std::bit_ceil(size() * 2);
    heads_ = std::vector<Link>(buckets * kIndexes, kNone);
    if (!is_indexed()) return;
    for (Link row = 0; row < size(); ++row) link(row);
  }

  boost::container::small_vector<Row, 1> rows_;
  std::vector<Link> heads_;  // The buckets of one index, and then of the next.
  std::size_t repeats_ = 0;  // Rows beyond the first of each value: concurrent adds make them.
};

}  // namespace joinery::detail
