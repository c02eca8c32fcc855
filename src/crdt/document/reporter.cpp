#include "crdt/document/reporter.hpp"

#include <utility>

namespace joinery::detail {

std::optional<Path> Reporter::path_to(const Node& node) {
  std::optional<Path> path = node.parent == nullptr ? Path() : path_to(*node.parent);
  if (!path || node.parent == nullptr) return path;
  const Edge& edge = *node.edge;
  if (!node.parent->shows(edge)) return std::nullopt;
  path->push_back(step_for(edge));
  return whole_.contains(*path) ? std::nullopt : path;
}

Step Reporter::step_for(const Edge& edge) {
  if (edge.kind == Step::Kind::item) return Step(replicas_.item_id(edge.number));
  return *named_steps_.emplace(edge.kind, edge.name).first;
}

void Reporter::add(Change change) {
  if (change.kind == Change::Kind::inserted || change.kind == Change::Kind::updated) {
    whole_.insert(change.path);
  }
  changes_.push_back(std::move(change));
}

Sequence::Observer Reporter::text_observer(const Node& text) {
  std::optional<Path> found = path_to(text);
  if (!found) return {};
  return [this, path = std::move(*found)](const Extent& start, const Extent& erased,
                                          std::string_view inserted) {
    add_splice(path, start, erased, inserted);
  };
}

void Reporter::add_splice(const Path& path, const Extent& start, const Extent& erased,
                          std::string_view text) {
  if (changes_.size() > earlier_ && changes_.back().kind == Change::Kind::spliced &&
      changes_.back().path == path) {
    Change& last = changes_.back();
    const bool follows = start.bytes == last.start.bytes + last.text.size();
    const bool precedes = text.empty() && start + erased == last.start;
    if (follows || precedes) {
      if (!follows) last.start = start;
      last.erased = last.erased + erased;
      last.text += text;
      return;
    }
  }
  add({.kind = Change::Kind::spliced,
       .path = path,
       .start = start,
       .erased = erased,
       .text = std::string(text)});
}

Items::Observer Reporter::items_observer(const Node& items) {
  std::optional<Path> found = path_to(items);
  if (!found) return {};
  return [this, path = std::move(*found)](Id item, std::optional<Items::Location> before,
                                          std::optional<Items::Location> after) {
    Change change{.kind = after ? Change::Kind::inserted : Change::Kind::erased, .path = path};
    change.path.emplace_back(replicas_.item_id(item));
    const Items::Location& location = after ? *after : *before;
    change.parent = replicas_.item_id(location.parent);
    change.index = location.index;
    if (before && after) {
      if (before->parent == after->parent && before->index == after->index) return;
      change.kind = Change::Kind::moved;
      change.old_parent = replicas_.item_id(before->parent);
      change.old_index = before->index;
    }
    add(std::move(change));
  };
}

void Reporter::written(const Node& node, bool had_writes) {
  Change::Kind kind = Change::Kind::updated;
  if (node.edge != nullptr && node.edge->kind == Step::Kind::element) {
    if (had_writes && !node.writes.empty()) return;
    kind = had_writes ? Change::Kind::erased : Change::Kind::inserted;
  }
  if (auto path = path_to(node)) add({.kind = kind, .path = std::move(*path)});
}

void Reporter::key_changed(const Node& map, const std::string& key, Change::Kind kind) {
  std::optional<Path> path = path_to(map);
  if (!path) return;
  path->push_back(step_for(key_edge(key)));
  add({.kind = kind, .path = std::move(*path)});
}

}  // namespace joinery::detail
