#pragma once

#include "crdt/document/node.hpp"
#include "crdt/document/undo_history.hpp"

#include <joinery/detail/document.hpp>

#include <map>
#include <memory>
#include <vector>

namespace joinery::detail {

/// A document, indexed for reading and merging. Its ids are those of its own table of replicas.
///
/// Each id that has been seen is either *held*, by a write, a character or a placement of some
/// node, or *retired*. So a removed write needs no tombstone, and neither does what lay in a
/// deleted item.
class DocumentState {
 public:
  DocumentState() = default;
  DocumentState(const DocumentState&) = delete;
  DocumentState& operator=(const DocumentState&) = delete;

  /// Null if the value is not there, or is empty.
  [[nodiscard]] const Node* find(const Path& path) const;

  /// Returns whether anything changed. A patch with no replicas has this state's ids.
  bool apply(const Patch& patch, std::vector<Change>* changes = nullptr);

  [[nodiscard]] Summary summary() const;

  /// With an empty summary, the whole state. Equal states give equal patches.
  [[nodiscard]] Patch missing(const Summary& peer = {}) const;

  /// All that is held at that node and under it, with this state's ids. The node has depth 0.
  [[nodiscard]] Patch contents(const Node& node) const;

  Replicas replicas;
  Node root;
  std::map<Id, Node*> writes;  ///< A patch names what it retires by id alone.
  CounterSet retired;
  std::unique_ptr<UndoHistory> history;  ///< Null until undo is asked for.
};

}  // namespace joinery::detail
