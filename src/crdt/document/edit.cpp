#include "crdt/document/edit.hpp"

#include "crdt/document/patches.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace joinery::detail {
namespace {

std::uint64_t successor(std::uint64_t count) {
  if (count + 1 == 0)
    throw std::overflow_error("a count of moves or removes would overflow 2^64 - 1");
  return count + 1;
}

}  // namespace

void check_range(std::size_t index, std::size_t count, std::size_t size) {
  if (index <= size && count <= size - index) return;
  const std::string range =
      count > 1 ? "a range of " + std::to_string(count) + " from index " : "index ";
  throw std::out_of_range(range + std::to_string(index) +
                          " would be past the end, as the size is " + std::to_string(size));
}

Run fresh_ids(Replicas& replicas, const ReplicaId& self, std::uint64_t count, std::uint64_t taken) {
  const std::size_t replica = replicas.index(self);
  const std::uint64_t used = counter_of(replicas.seen(replica).highest()) + taken;
  if (count > kMaxCounter - used) {
    throw std::overflow_error("the replica's count of updates would overflow 2^40 - 1");
  }
  return run_of(make_id(replica, used) + 1, count);
}

Edit::Edit(const LocalUpdate& update, const ReplicaId& self)
    : state_(update.state), self_(self), delta_(update.delta), node_(&state_.root) {
  delta_.sections.emplace_back();
  for (const Step& step : update.path) {
    Edge edge = node_->edge_for(step, state_.replicas);
    if (step.kind == Step::Kind::key && !is_present(edge.number)) {
      edge.number = toggle_key(step.name);
    } else if (!node_->shows(edge)) {
      throw std::out_of_range("the handle leads into an item that is no longer there");
    }
    descend(std::move(edge));
  }
}

Edit::Edit(DocumentState& state, const Route& route, const ReplicaId& self, Patch& delta)
    : state_(state), self_(self), delta_(delta), node_(&state_.root) {
  delta_.sections.emplace_back();
  for (const Edge& edge : route) descend(edge);
}

void Edit::descend(Edge edge) {
  static const Node kEmpty;
  const Node* child = node_->child(edge);
  node_ = child == nullptr ? &kEmpty : child;
  if (is_recording()) route_.push_back(edge);
  delta_.sections.emplace_back(section().depth + 1).edge = std::move(edge);
  section_ = delta_.sections.size() - 1;
}

Run Edit::take_ids(std::uint64_t count) {
  return fresh_ids(state_.replicas, self_, count, std::exchange(ids_taken_, ids_taken_ + count));
}

void Edit::record(Action action) {
  action.route = route_;
  actions_.push_back(std::move(action));
}

void Edit::write(std::string value) {
  section().writes.push_back({.id = take_ids(1).first, .value = std::move(value)});
}

void Edit::retire(const Node& node) {
  for (const Write& write : node.writes) retire(write.id);
}

std::uint64_t Edit::toggle_key(std::string_view key) {
  const std::uint64_t generation = successor(node_->generation_of(key));
  if (const Node* before = node_->child(key_edge(key))) retire(*before);
  Section& added = delta_.sections.emplace_back(section().depth + 1);
  added.edge = key_edge(key);
  added.writes.push_back({.id = take_ids(1).first, .value = encode_varint(generation)});
  return generation;
}

Run Edit::insert_text(Anchor anchor, std::string_view text, std::size_t length) {
  const Run ids = take_ids(length);
  Section& into = section();
  into.body = Body::text;
  into.fragments.push_back({.id = ids.first,
                            .length = length,
                            .anchor = anchor,
                            .offset = into.content.size(),
                            .bytes = text.size()});
  into.content += text;
  if (is_recording()) record({.kind = Action::Kind::inserted_text, .ids = ids});
  return ids;
}

void Edit::erase_text(Run ids, std::string_view content) {
  section().body = Body::text;
  section().deleted.push_back(ids);
  if (is_recording()) {
    record({.kind = Action::Kind::erased_text, .ids = ids, .value = std::string(content)});
  }
}

Id Edit::insert_item(Body body, Id parent, Anchor anchor, std::string value) {
  const Run item = take_ids(1);
  section().body = body;
  section().placements.push_back(
      {.id = item.first, .anchor = anchor, .parent = parent, .value = std::move(value)});
  if (is_recording() && body == Body::list)
    record({.kind = Action::Kind::inserted_item, .ids = item});
  return item.first;
}

Id Edit::move_item(Id item, Id parent, Anchor anchor) {
  const Items& items = *node_->items;
  const Id id = take_ids(1).first;
  section().body = items.body();
  section().placements.push_back({.id = id,
                                  .anchor = anchor,
                                  .parent = parent,
                                  .moved = item,
                                  .time = successor(items.time())});
  if (is_recording() && items.body() == Body::list) {
    record({.kind = Action::Kind::moved_item,
            .ids = run_of(item),
            .target = id,
            .placement = items.placement_of(item)});
  }
  return id;
}

void Edit::erase_item(Id item) {
  const Items& items = *node_->items;
  section().body = items.body();
  section().deleted.push_back(run_of(item));
  if (!is_recording() || items.body() != Body::list) return;
  Action action{.kind = Action::Kind::erased_item,
                .ids = run_of(item),
                .placement = items.placement_of(item),
                .value = items.value(item)};
  if (const Node* value = node_->child(item_edge(item))) {
    action.contents = std::make_unique<Patch>(state_.contents(*value));
  }
  record(std::move(action));
}

// Fresh ids are dealt in order of dot, so every tie within the copy is broken as it was.
Redirects Edit::copy_into(Id item, Patch contents) {
  CounterSet held;
  for (Section& copy : contents.sections) {
    for_each_held(copy, [&](Run run) { held.insert(run); });
    copy.depth += section().depth + 1;
    if (copy.fragments.empty() && copy.placements.empty()) copy.body = Body::none;
    copy.deleted.clear();  // Of what had not arrived, and so is not copied.
  }
  std::vector<Run> runs;
  held.for_each_run([&](Run run) { runs.push_back(run); });
  std::ranges::sort(runs, [&](Run a, Run b) { return state_.replicas.precedes(a.first, b.first); });
  Redirects copies;
  for (const Run& run : runs) copies.add(run, take_ids(length_of(run)).first);
  for_each_id(contents, [&](Id& id) { id = copies.follow(id); });

  if (!contents.sections.empty()) contents.sections.front().edge = item_edge(item);
  std::ranges::move(contents.sections, std::back_inserter(delta_.sections));
  return copies;
}

void Edit::commit() {
  if (delta_.sections.back().depth > kMaxDepth) {
    throw std::length_error("a document's values cannot nest more than 64 deep");
  }
  // An update that only retires writes needs no path.
  if (ids_taken_ == 0 && section().body == Body::none) delta_.sections.clear();
  state_.apply(delta_);
  normalise(delta_, state_.replicas);
  for (Action& action : actions_) state_.history->record(std::move(action));
}

}  // namespace joinery::detail
