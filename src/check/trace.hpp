#pragma once

#include "check/knowledge.hpp"

namespace joinery::checker {

/// A history, and what has been learnt of the subject along it. For a list or a tree, what may
/// happen next and what is allowed both depend on what the replicas have read.
class Trace {
 public:
  /// It keeps no reads.
  explicit Trace(std::size_t replicas, std::span<const Event> history = {});
  /// The empty history, at which the replicas read these. It keeps every read.
  explicit Trace(std::vector<Value> initial);
  /// Who has seen what, with no history that leads there.
  explicit Trace(Knowledge knowledge) : knowledge_(std::move(knowledge)) {}

  /// Adds an event. `record` must follow, if another is to.
  void add(Event event);
  /// What the last event made its replica read, and whether it made a further delta.
  void record(const Value& read, bool has_further);

  [[nodiscard]] const History& events() const { return events_; }
  [[nodiscard]] const Knowledge& knowledge() const { return knowledge_; }
  [[nodiscard]] bool keeps_reads() const { return !initial_.empty(); }

  /// What the replica read before the event at that index. Null if reads are not kept.
  [[nodiscard]] const Value& read_before(std::size_t index, std::size_t replica) const;
  [[nodiscard]] const Value& read(std::size_t replica) const {
    return read_before(reads_.size(), replica);
  }

  /// What an event's replica read after it, and what it had then seen.
  struct Read {
    Value value;
    WriteSet seen = 0;
  };
  [[nodiscard]] std::span<const Read> reads() const { return reads_; }

 private:
  History events_;
  Knowledge knowledge_;
  std::vector<Value> initial_;
  std::vector<Read> reads_;
};

}  // namespace joinery::checker
