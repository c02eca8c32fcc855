#pragma once

#include "keyspace/key.hpp"
#include "keyspace/types/list_cells.hpp"

#include <span>

namespace joinery::keyspace {

/// A key as a list. The key must be one, or missing. An index counts from the left, and must be in
/// range.
class List {
 public:
  /// Inserting by turns on either side of the last insertion makes positions grow. This allows
  /// that about 5,000 times in one place.
  static constexpr std::size_t kMaxPosition = 65'536;

  /// Returns whether to go on.
  using Visitor = absl::FunctionRef<bool(std::string_view position, std::string_view element)>;

  explicit List(Key& key) : key_(key) {}

  [[nodiscard]] std::size_t size() const { return items().size(); }

  /// Goes inwards from that side.
  void visit_from(Side side, Visitor visit) const;
  void visit(std::size_t index, std::size_t count,
             absl::FunctionRef<void(std::string_view element)> visit) const;
  [[nodiscard]] std::string_view at(std::size_t index) const;

  void push(Side side, std::span<const std::string_view> elements);
  /// Removes the outermost on that side, after showing it to `take`. There must be one.
  void pop(Side side, absl::FunctionRef<void(std::string_view element)> take);
  /// The new element gets this index. Returns false, and does nothing, past `kMaxPosition`.
  bool insert(std::size_t index, std::string_view element);
  void set(std::size_t index, std::string_view element);
  void remove(std::string_view position) { key_.remove({Kind::list, position}); }

  /// Pushes all its elements onto another key.
  void copy_to(Key& target) const;

 private:
  [[nodiscard]] Elements items() const { return key_.elements(Kind::list); }

  Key& key_;
};

}  // namespace joinery::keyspace
