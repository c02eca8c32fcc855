#pragma once

#include "keyspace/collection.hpp"
#include "keyspace/delta.hpp"

namespace joinery::keyspace {

/// What a deletion leaves of a key's collections: the elements that were written after it.
///
/// It is copied from them a slice at a time, and is told of every change to them meanwhile.
class Remnant {
 public:
  explicit Remnant(Stamp floor) : floor_(std::move(floor)) {}

  /// The deletion's stamp.
  [[nodiscard]] const Stamp& floor() const { return floor_; }
  [[nodiscard]] bool is_complete() const { return is_complete_; }

  /// Looks at about `count` more of the source's records.
  void extend(const Collection* source, std::size_t count, Context& context);

  void merge(Place place, Cell cell, Context& context);
  void forget(Place place) { forget_element(collections_, place.kind, place.element); }

  [[nodiscard]] const Collection* collections() const { return collections_.get(); }
  std::unique_ptr<Collection> take() { return std::move(collections_); }

 private:
  Stamp floor_;
  std::unique_ptr<Collection> collections_;
  Kind kind_ = Kind::string;  // Of the collection that it is copying.
  CellCursor cursor_;
  bool is_complete_ = false;
};

}  // namespace joinery::keyspace
