#pragma once

#include "keyspace/record.hpp"

#include <absl/functional/function_ref.h>

#include <memory>

namespace joinery::keyspace {

/// A large sorted set's elements in order of score and then name: a B+ tree that counts ranks.
class Ranking {
 public:
  using Test = absl::FunctionRef<bool(std::string_view name, double score)>;
  using Visitor = absl::FunctionRef<void(std::string_view name, double score)>;

  Ranking();
  ~Ranking();

  [[nodiscard]] std::size_t footprint() const { return footprint_; }

  /// The record must stay where it is until it is erased.
  void insert(double score, Record record);
  void erase(double score, Record record);

  /// As `Table::shed`.
  bool shed();

  /// How many elements pass a test that holds for some first ones and for no other.
  [[nodiscard]] std::size_t count_before(Test is_before) const;

  /// Visits the ranks from `begin` up to, and without, `end`.
  void visit(std::size_t begin, std::size_t end, bool reversed, Visitor visitor) const;

 private:
  struct Node;

  void add_root();
  void split(Node& parent, std::size_t index);
  void erase_under(Node& node, double score, Record record);
  void remove_child(Node& parent, std::size_t index);

  std::unique_ptr<Node> root_;
  std::size_t footprint_;
};

}  // namespace joinery::keyspace
