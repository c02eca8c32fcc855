#pragma once

#include "crdt/document/node.hpp"

#include <optional>
#include <set>
#include <vector>

namespace joinery::detail {

/// Turns what one merge does into `Change`s. It leaves out what no reader can see, and what lies
/// within something that it has reported as inserted.
class Reporter {
 public:
  Reporter(const Replicas& replicas, std::vector<Change>& changes)
      : replicas_(replicas), changes_(changes), earlier_(changes.size()) {}

  Sequence::Observer text_observer(const Node& text);
  Items::Observer items_observer(const Node& items);

  /// After the node has gained or lost a write.
  void written(const Node& node, bool had_writes);
  void key_changed(const Node& map, const std::string& key, Change::Kind kind);

 private:
  std::optional<Path> path_to(const Node& node);
  Step step_for(const Edge& edge);
  void add(Change change);
  void add_splice(const Path& path, const Extent& start, const Extent& erased,
                  std::string_view text);

  const Replicas& replicas_;
  std::vector<Change>& changes_;
  std::size_t earlier_;         // Those of other merges.
  std::set<Step> named_steps_;  // So that each name is stored once.
  std::set<Path> whole_;        // What the reader will read anyway.
};

}  // namespace joinery::detail
