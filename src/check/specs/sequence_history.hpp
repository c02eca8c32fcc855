#pragma once

#include "check/specs/sequence.hpp"
#include "check/trace.hpp"

#include <unordered_map>

namespace joinery::checker {

/// A trace of a list or a text, with each index turned into the elements that it named.
class SequenceHistory {
 public:
  /// The writes that concern one value, each as its place in the trace's knowledge.
  struct Fate {
    /// Otherwise its copies cannot be told apart. A search never repeats a value; a scenario may.
    [[nodiscard]] bool is_unique() const { return inserts.size() == 1; }

    std::vector<std::size_t> inserts;
    std::vector<std::size_t> deletes;
    WriteSet moves = 0;
  };

  struct Insert {
    std::size_t write = 0;
    Edit edit;
    std::optional<Value> left;  ///< Its neighbours when it was made.
    std::optional<Value> right;
  };

  SequenceHistory(SequenceForm form, const Setting& setting, const Trace& trace);

  /// Null for a value that no update names.
  [[nodiscard]] const Fate* fate_of(const Value& element) const;
  [[nodiscard]] const std::vector<Insert>& inserts() const { return inserts_; }

  /// The write that put the element where a replica that has seen these reads it: its insert, or
  /// its last move. Nothing if concurrent moves leave a choice, or the element is not unique.
  [[nodiscard]] std::optional<std::size_t> placement(const Value& element, WriteSet seen) const;

  /// "#3": the event that made a write.
  [[nodiscard]] std::string event_of(std::size_t write) const;

  [[nodiscard]] SequenceForm form() const { return form_; }
  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] const std::vector<Write>& writes() const { return trace_.knowledge().writes; }

 private:
  void take(std::size_t write, Edit edit, const Elements& before);

  SequenceForm form_;
  const Trace& trace_;
  std::unordered_map<Value, Fate> fates_;
  std::vector<Insert> inserts_;
};

}  // namespace joinery::checker
