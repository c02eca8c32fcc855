#pragma once

#include "keyspace/record.hpp"

#include <absl/functional/function_ref.h>

#include <memory>

namespace joinery::keyspace {

/// A sorted set's elements in order of score and then name, by rank.
class Ranking {
 public:
  using Test = absl::FunctionRef<bool(std::string_view name, double score)>;
  using Visitor = absl::FunctionRef<void(std::string_view name, double score)>;

  static constexpr std::size_t kBytes = 88;  ///< With no element.
  static constexpr std::size_t kBytesPerElement = 48;

  Ranking();
  ~Ranking();

  /// The record must stay where it is until it is erased.
  void insert(double score, Record record);
  void erase(double score, Record record);

  /// Frees a few thousand elements, and returns false if none was left.
  bool shed();

  /// How many elements pass a test that holds for some first ones and for no other.
  [[nodiscard]] std::size_t count_before(Test is_before) const;

  /// Visits the ranks from `begin` up to, and without, `end`.
  void visit(std::size_t begin, std::size_t end, bool reversed, Visitor visitor) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace joinery::keyspace
