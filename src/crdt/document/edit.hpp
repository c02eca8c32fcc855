#pragma once

#include "crdt/document/state.hpp"

#include <optional>
#include <string_view>

namespace joinery::detail {

/// Throws `std::out_of_range` unless that many from the index lie within the size.
void check_range(std::size_t index, std::size_t count, std::size_t size);

/// The next `count` ids that the replica would use, after `taken` others. Throws
/// `std::overflow_error` if there are too few left.
Run fresh_ids(Replicas& replicas, const ReplicaId& self, std::uint64_t count,
              std::uint64_t taken = 0);

/// One local update of one value. It builds the delta while the state stays as it is, so anything
/// before `commit` may throw. Its indexes and items must have been checked.
class Edit {
 public:
  /// Inserts any key on the path that is missing. Throws `std::out_of_range` for a missing item.
  Edit(const LocalUpdate& update, const ReplicaId& self);

  /// The route must be there.
  Edit(DocumentState& state, const Route& route, const ReplicaId& self, Patch& delta);

  /// The value as it was before the edit.
  [[nodiscard]] const Node& node() const { return *node_; }

  void write(std::string value);
  void retire(const Node& node);
  void retire(Id write) { delta_.retired.push_back(run_of(write)); }

  /// Inserts the key, or removes it if it is there. Returns its new generation.
  std::uint64_t toggle_key(std::string_view key);

  /// Returns the characters' ids.
  Run insert_text(Anchor anchor, std::string_view text, std::size_t length);
  void erase_text(Run ids, std::string_view content);

  /// These two return the new placement, which for an insert is the item.
  Id insert_item(Body body, Id parent, Anchor anchor, std::string value);
  Id move_item(Id item, Id parent, Anchor anchor);
  void erase_item(Id item);

  /// Gives a new item the contents of another, under fresh ids. Returns from which to which.
  Redirects copy_into(Id item, Patch contents);

  void commit();

  /// Leaves the delta empty, and inserts no key.
  void abandon() { delta_ = {}; }

 private:
  void descend(Edge edge);
  Section& section() { return delta_.sections[section_]; }
  Run take_ids(std::uint64_t count);
  [[nodiscard]] bool is_recording() const { return state_.history != nullptr; }
  void record(Action action);

  DocumentState& state_;
  const ReplicaId& self_;
  Patch& delta_;
  const Node* node_;
  std::size_t section_ = 0;
  Route route_;  // Kept only for the undo history.
  std::vector<Action> actions_;
  std::uint64_t ids_taken_ = 0;
};

}  // namespace joinery::detail
