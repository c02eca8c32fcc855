// From a state to a summary, and to the patch of what a peer lacks.

#include "crdt/document/patches.hpp"
#include "crdt/document/state.hpp"

#include <algorithm>

namespace joinery::detail {
namespace {

// With the state's ids.
CounterSet ids_in(const CausalContext& context, const Replicas& replicas) {
  CounterSet ids;
  for (std::size_t replica = 0; replica < replicas.size(); ++replica) {
    context.of(replicas.name(replica)).for_each_run([&](Run run) {
      if (run.first > kMaxCounter) return;
      ids.insert({make_id(replica, run.first), make_id(replica, std::min(run.last, kMaxCounter))});
    });
  }
  return ids;
}

// Gathers what a peer lacks into a patch that has the state's ids.
class Gathering {
 public:
  Gathering(const Replicas& replicas, Patch& patch) : replicas_(replicas), patch_(patch) {}

  void add(const Node& node, std::size_t depth) {
    const std::size_t index = patch_.sections.size();
    Section& section = patch_.sections.emplace_back(depth);
    if (depth > 0) section.edge = *node.edge;
    for (const Write& write : node.writes) {
      if (!seen.contains(write.id)) section.writes.push_back(write);
    }
    if (node.text) add_text(*node.text, section);
    if (node.items) add_items(*node.items, section);
    if (!section.fragments.empty() || !section.placements.empty() || !section.deleted.empty()) {
      section.body = node.items ? node.items->body() : Body::text;
    }
    const bool is_bare = section.body == Body::none && section.writes.empty();
    for (const Node* child : children_of(node)) add(*child, depth + 1);
    if (is_bare && patch_.sections.size() == index + 1) patch_.sections.pop_back();
  }

  CounterSet seen;  // By the peer.
  CounterSet gone;  // What it knows to be deleted or retired.

 private:
  [[nodiscard]] std::vector<const Node*> children_of(const Node& node) const {
    std::vector<const Node*> children;
    children.reserve(node.children.size());
    for (const auto& [edge, child] : node.children) children.push_back(&child);
    const auto is_item = [](const Node* child) { return child->edge->kind == Step::Kind::item; };
    const auto precedes = [&](const Node* a, const Node* b) {
      return replicas_.precedes(a->edge->number, b->edge->number);
    };
    const auto items = std::ranges::find_if(children, is_item);
    if (!std::is_sorted(items, children.end(), precedes))
      std::sort(items, children.end(), precedes);
    return children;
  }

  void add_deleted(Run ids, Section& section) const {
    gone.for_each_gap(ids, [&](Run part) { section.deleted.push_back(part); });
  }

  void add_text(const Sequence& text, Section& section) const {
    text.for_each_span([&](const Span& span, std::string_view content) {
      Id next = span.id;  // The first that has not been dealt with.
      const auto pass_seen = [&](Id end) {
        if (!span.is_visible && next < end) add_deleted({next, end - 1}, section);
      };
      const auto bytes_before = [&](Id id) {
        return first_of(content, span.length, id - span.id).bytes;
      };
      seen.for_each_gap(run_of(span.id, span.length), [&](Run part) {
        pass_seen(part.first);
        next = part.last + 1;
        const std::size_t start = bytes_before(part.first);
        section.fragments.push_back(
            {.id = part.first,
             .length = length_of(part),
             .anchor = part.first == span.id ? span.anchor() : Anchor{part.first - 1},
             .offset = section.content.size(),
             .bytes = bytes_before(next) - start});
        section.content += content.substr(start, section.fragments.back().bytes);
      });
      pass_seen(span.last() + 1);
    });
    text.deleted_early().for_each_run([&](Run run) { add_deleted(run, section); });
  }

  void add_items(const Items& items, Section& section) const {
    items.for_each_placement([&](const Placement& placement) {
      if (!seen.contains(placement.id)) {
        section.placements.push_back(placement);
      } else if (placement.is_deleted) {
        add_deleted(run_of(placement.id), section);
      }
    });
    items.deleted_early().for_each_run([&](Run run) { add_deleted(run, section); });
  }

  const Replicas& replicas_;
  Patch& patch_;
};

template <class Visit>
void for_each_deleted(const Node& node, const Visit& visit) {
  if (node.text) {
    node.text->for_each_span([&](const Span& span, std::string_view) {
      if (!span.is_visible) visit(run_of(span.id, span.length));
    });
    node.text->deleted_early().for_each_run(visit);
  }
  if (node.items) {
    node.items->for_each_placement([&](const Placement& placement) {
      if (placement.is_deleted) visit(run_of(placement.id));
    });
    node.items->deleted_early().for_each_run(visit);
  }
  for (const auto& [edge, child] : node.children) for_each_deleted(child, visit);
}

}  // namespace

Summary DocumentState::summary() const {
  const auto into = [&](CausalContext& context) {
    return [&](Run ids) {
      context.insert(replicas.name(replica_of(ids.first)),
                     {counter_of(ids.first), counter_of(ids.last)});
    };
  };
  Summary summary;
  for (std::size_t replica = 0; replica < replicas.size(); ++replica) {
    replicas.seen(replica).for_each_run(into(SummaryParts::seen(summary)));
  }
  retired.for_each_run(into(SummaryParts::removed(summary)));
  for_each_deleted(root, into(SummaryParts::deleted(summary)));
  return summary;
}

Patch DocumentState::missing(const Summary& peer) const {
  Patch patch;
  Gathering gathering(replicas, patch);
  gathering.seen = ids_in(SummaryParts::seen(peer), replicas);
  gathering.gone = ids_in(SummaryParts::removed(peer), replicas);
  retired.for_each_run([&](Run run) {
    gathering.gone.for_each_gap(run, [&](Run part) { patch.retired.push_back(part); });
  });
  gathering.gone.merge(ids_in(SummaryParts::deleted(peer), replicas));
  gathering.add(root, 0);
  normalise(patch, replicas);
  return patch;
}

Patch DocumentState::contents(const Node& node) const {
  Patch patch;
  Gathering(replicas, patch).add(node, 0);
  return patch;
}

}  // namespace joinery::detail
