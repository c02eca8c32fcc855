#pragma once

#include "keyspace/record.hpp"

namespace joinery::keyspace {

/// A hash's field, or what Redis calls a member of a set or a sorted set.
class Element {
 public:
  Element(Record record, const Writers& writers, RecordTimes times)
      : record_(record), writers_(&writers), times_(times) {}

  [[nodiscard]] std::string_view name() const { return record_.name(); }
  [[nodiscard]] Cell cell() const { return state().state().cell; }
  [[nodiscard]] Text text() const { return state().state().cell.text(); }
  [[nodiscard]] double score() const { return state().state().cell.score(); }

 private:
  [[nodiscard]] State state() const { return record_.state(*writers_, nullptr, times_); }

  Record record_;
  const Writers* writers_;
  RecordTimes times_;
};

}  // namespace joinery::keyspace
