#pragma once

#include "keyspace/collection.hpp"

namespace joinery::keyspace {

/// A hash's field, or what Redis calls a member of a set or a sorted set.
class Element {
 public:
  Element(Record record, const Writers& writers) : record_(record), writers_(&writers) {}

  [[nodiscard]] std::string_view name() const { return record_.name(); }
  [[nodiscard]] Cell cell() const { return record_.state(*writers_).state().cell; }
  [[nodiscard]] Text text() const { return record_.state(*writers_).state().cell.text(); }
  [[nodiscard]] double score() const { return record_.state(*writers_).state().cell.score(); }

 private:
  Record record_;
  const Writers* writers_;
};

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

  [[nodiscard]] std::optional<Element> find(std::string_view name) const {
    const Record record = empty() ? Record() : collection_->find(name);
    if (!record || !record.exists()) return std::nullopt;
    return Element(record, *writers_);
  }

  /// As `Table::scan`.
  [[nodiscard]] Cursor scan(Cursor from, std::size_t count, Visitor visit) const {
    if (empty()) return 0;
    return collection_->scan(from, count, [&](Record record) { visit({record, *writers_}); });
  }

  void for_each(Visitor visit) const { std::ignore = scan(0, SIZE_MAX, visit); }

  /// There must be one.
  [[nodiscard]] Element any(Random& random) const { return {collection_->any(random), *writers_}; }

  /// Of a sorted set: as in `Ranking`.
  [[nodiscard]] std::size_t count_before(Ranking::Test is_before) const {
    return empty() ? 0 : collection_->ranking().count_before(is_before);
  }
  void visit_ranks(std::size_t begin, std::size_t end, bool reversed,
                   Ranking::Visitor visit) const {
    if (!empty()) collection_->ranking().visit(begin, end, reversed, visit);
  }

 private:
  const Collection* collection_;
  const Writers* writers_;
};

}  // namespace joinery::keyspace
