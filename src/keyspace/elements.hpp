#pragma once

#include "keyspace/collection.hpp"

namespace joinery::keyspace {

/// What a collection reads as. It, and all that it returns, is valid until its key changes.
class Elements {
 public:
  using Visitor = absl::FunctionRef<void(Element)>;

  /// Null reads as empty.
  Elements(const Collection* collection, const Writers& writers)
      : collection_(collection), writers_(&writers) {}

  [[nodiscard]] std::size_t size() const {
    return collection_ == nullptr ? 0 : collection_->size();
  }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// Not of an ordered kind; nor are `scan`, `for_each` and `any`.
  [[nodiscard]] std::optional<Element> find(std::string_view name) const {
    const Record record = empty() ? Record() : collection_->find(name);
    if (!record || !record.exists()) return std::nullopt;
    return element(record);
  }

  /// As `Table::scan`.
  [[nodiscard]] Cursor scan(Cursor from, std::size_t count, Visitor visit) const {
    if (empty()) return 0;
    return collection_->scan(from, count, [&](Record record) { visit(element(record)); });
  }

  void for_each(Visitor visit) const { std::ignore = scan(0, SIZE_MAX, visit); }

  /// There must be one.
  [[nodiscard]] Element any(Random& random) const { return element(collection_->any(random)); }

  /// Of a sorted set: as in `Ranking`.
  [[nodiscard]] std::size_t count_before(Ranking::Test is_before) const {
    return empty() ? 0 : collection_->count_before(is_before, *writers_);
  }
  void visit_ranks(std::size_t begin, std::size_t end, bool reversed,
                   Ranking::Visitor visit) const {
    if (!empty()) collection_->visit_ranks(begin, end, reversed, *writers_, visit);
  }

  /// Of an ordered kind: as in `Sequence`. An item's name is valid only during its visit.
  void visit_from(std::size_t rank, Direction direction, Sequence::Visitor visit) const {
    if (!empty()) collection_->visit_from(rank, direction, visit);
  }
  void visit_values(std::size_t rank, std::size_t count,
                    absl::FunctionRef<void(std::string_view)> visit) const {
    if (!empty()) collection_->visit_values(rank, count, visit);
  }
  /// Empty if there is no such rank.
  [[nodiscard]] std::string name_at(std::size_t rank) const {
    std::string name;
    visit_from(rank, Direction::forward, [&](const Item& item) {
      name = item.name;
      return false;
    });
    return name;
  }

 private:
  [[nodiscard]] Element element(Record record) const {
    return collection_->element(record, *writers_);
  }

  const Collection* collection_;
  const Writers* writers_;
};

}  // namespace joinery::keyspace
