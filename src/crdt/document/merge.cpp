// Merges a patch into a state. A local update makes its patch and comes here too.

#include "crdt/document/patches.hpp"
#include "crdt/document/reporter.hpp"
#include "crdt/document/state.hpp"

#include <algorithm>
#include <optional>

namespace joinery::detail {
namespace {

class Merge {
 public:
  Merge(DocumentState& state, const Patch& patch, Reporter* reporter)
      : state_(state), reporter_(reporter), node_(&state.root) {
    for (const ReplicaId& name : patch.replicas) ids_.indexes.push_back(state.replicas.index(name));
  }

  bool run(const Patch& patch) {
    for (const Section& section : patch.sections) {
      if (enter(section)) {
        merge_section(section);
      } else {
        for_each_held(section, [&](Run run) { retire_unseen(ids_(run)); });
      }
    }
    climb_to(0);
    // Last, so that nothing is reported of what lay in a deleted item.
    for (const Run& run : patch.retired) retire(ids_(run));
    return is_news_;
  }

 private:
  static constexpr std::size_t kFewFragments = 16;

  // Calls `visit(part)` for the parts that had not been seen, which then have.
  template <class Visit>
  void claim(Run ids, Visit visit) {
    CounterSet& seen = state_.replicas.seen(replica_of(ids.first));
    seen.for_each_gap(ids, [&](Run part) {
      seen.insert(part);
      is_news_ = true;
      visit(part);
    });
  }

  void climb_to(std::size_t depth) {
    for (; depth_ > depth; --depth_) node_ = leave(*node_);
  }

  // Returns the parent.
  static Node* leave(Node& node) {
    Node* parent = node.parent;
    if (node.empty()) parent->children.erase(parent->children.find(*node.edge));
    return parent;
  }

  // False if the section lies in something that is gone.
  bool enter(const Section& section) {
    if (section.depth > depth_ + 1) return false;
    climb_to(std::max<std::size_t>(section.depth, 1) - 1);
    if (section.depth == 0) return true;
    Edge edge = section.edge;
    if (edge.kind == Step::Kind::item) edge.number = ids_(edge.number);
    if (node_->has_dropped(edge)) return false;
    auto& [key, child] = *node_->children.try_emplace(std::move(edge)).first;
    child.parent = std::exchange(node_, &child);
    child.edge = &key;
    ++depth_;
    return true;
  }

  void merge_section(const Section& section) {
    for (const Write& write : section.writes) {
      claim(run_of(ids_(write.id)),
            [&](Run id) { add_write({.id = id.first, .value = write.value}); });
    }
    const Body held = node_->items ? node_->items->body() : Body::text;
    if ((node_->text || node_->items) && held != section.body) {  // A member has changed its type.
      for_each_held(section, [&](Run run) { retire_unseen(ids_(run)); });
    } else if (section.body == Body::text) {
      merge_text(section);
    } else if (section.body != Body::none) {
      merge_items(section);
    }
  }

  void add_write(Write write) {
    state_.writes.emplace_hint(state_.writes.end(), write.id, node_);
    node_->writes.push_back(std::move(write));
    if (node_->edge != nullptr && leads_to_generation(*node_->edge)) {
      raise_generation(decode_varint(node_->writes.back().value));
    } else if (reporter_ != nullptr) {
      reporter_->written(*node_, node_->writes.size() > 1);
    }
  }

  void raise_generation(std::uint64_t generation) {
    if (generation <= node_->generation) return;
    Node& map = *node_->parent;
    const std::string& key = node_->edge->name;
    if (is_present(std::exchange(node_->generation, generation))) {
      --map.key_count;
      if (reporter_ != nullptr) reporter_->key_changed(map, key, Change::Kind::erased);
    }
    if (is_present(generation)) {
      ++map.key_count;
      if (reporter_ != nullptr) reporter_->key_changed(map, key, Change::Kind::inserted);
    }
    drop_children(map, key_edge(key, 1), key_edge(key, generation));
  }

  void merge_text(const Section& section) {
    const Sequence::Observer observer =
        reporter_ == nullptr ? Sequence::Observer() : reporter_->text_observer(*node_);
    if (node_->text || !try_to_load(section, observer)) {
      if (!node_->text) node_->text = std::make_unique<Sequence>(state_.replicas);
      for (const Fragment& fragment : section.fragments)
        merge_fragment(section, fragment, observer);
    }
    for (const Run& run : section.deleted) is_news_ |= node_->text->hide(ids_(run), observer);
  }

  // Builds a long text that is all new at once.
  bool try_to_load(const Section& section, const Sequence::Observer& observer) {
    if (section.fragments.size() <= kFewFragments || ids_.indexes.empty() ||
        !std::ranges::is_sorted(ids_.indexes)) {
      return false;
    }
    std::vector<Run> runs;
    for (const Fragment& fragment : section.fragments) {
      if (runs.empty() || runs.back().last + 1 != fragment.id) runs.push_back(run_of(fragment.id));
      runs.back().last = fragment.id + fragment.length - 1;
    }
    for (Run& run : runs) {
      run = ids_(run);
      const std::optional<Run> seen =
          state_.replicas.seen(replica_of(run.first)).run_from(run.first);
      if (seen && seen->first <= run.last) return false;
    }
    for (const Run& run : runs) claim(run, [](Run) {});
    node_->text = std::make_unique<Sequence>(state_.replicas, section, ids_);
    if (!observer) return true;
    std::string whole;
    node_->text->for_each_visible(0, node_->text->extent().code_points,
                                  [&](Run, std::string_view part) { whole += part; });
    if (!whole.empty()) observer({}, {}, whole);
    return true;
  }

  void merge_fragment(const Section& section, const Fragment& fragment,
                      const Sequence::Observer& observer) {
    const Run ids = run_of(ids_(fragment.id), fragment.length);
    std::string_view content = section.content_of(fragment);
    Id next = ids.first;  // Where `content` starts.
    const auto take_before = [&](Id end) {
      const std::uint64_t left = ids.last + 1 - next;
      const std::uint64_t count = end - std::exchange(next, end);
      const std::string_view taken =
          content.substr(0, count == left ? content.size() : first_of(content, left, count).bytes);
      content.remove_prefix(taken.size());
      return taken;
    };
    bool is_all_new = false;
    claim(ids, [&](Run part) {
      is_all_new = part == ids;
      take_before(part.first);
      const Anchor anchor =
          part.first == ids.first ? ids_(fragment.anchor) : Anchor{part.first - 1};
      node_->text->add(part, anchor, fragment.bytes != 0, take_before(part.last + 1), observer);
    });
    if (fragment.bytes == 0 && !is_all_new) is_news_ |= node_->text->hide(ids, observer);
  }

  void merge_items(const Section& section) {
    if (!node_->items) node_->items = std::make_unique<Items>(state_.replicas, section.body);
    const Items::Observer observer =
        reporter_ == nullptr ? Items::Observer() : reporter_->items_observer(*node_);
    const auto erase = [&](Run items) {
      is_news_ |= node_->items->erase(items, observer);
      drop_children(*node_, item_edge(items.first), item_edge(items.last + 1));
    };
    for (const Run& run : section.deleted) erase(ids_(run));
    for (const Placement& placement : section.placements) {
      if (placement.is_deleted) erase(run_of(ids_(placement.id)));
    }
    for (const Placement& theirs : section.placements) {
      claim(run_of(ids_(theirs.id)), [&](Run id) {
        Placement placement = theirs;
        placement.id = id.first;
        placement.anchor = ids_(placement.anchor);
        placement.parent = ids_(placement.parent);
        placement.moved = ids_(placement.moved);
        node_->items->add(std::move(placement), observer);
      });
    }
    node_->items->settle(observer);
  }

  // From `first` up to `end`, which stays.
  void drop_children(Node& node, const Edge& first, const Edge& end) {
    for (auto child = node.children.lower_bound(first);
         child != node.children.end() && child->first < end; child = node.children.erase(child)) {
      is_news_ = true;
      for (const Section& section : state_.contents(child->second).sections) {
        for (const Write& write : section.writes) state_.writes.erase(write.id);
        for_each_held(section, [&](Run run) { state_.retired.insert(run); });
      }
    }
  }

  void retire_unseen(Run ids) {
    claim(ids, [&](Run part) { state_.retired.insert(part); });
  }

  void retire(Run ids) {
    retire_unseen(ids);
    for (auto held = state_.writes.lower_bound(ids.first);
         held != state_.writes.end() && held->first <= ids.last;) {
      held = retire_write(*held->second, held->first) ? state_.writes.erase(held) : std::next(held);
    }
  }

  // A key's generation never falls: only a higher one retires it, and that has been merged by now.
  bool retire_write(Node& holder, Id id) {
    const auto write = std::ranges::find(holder.writes, id, &Write::id);
    if (holder.generation != 0 && decode_varint(write->value) == holder.generation) return false;
    holder.writes.erase(write);
    state_.retired.insert(run_of(id));
    if (reporter_ != nullptr) reporter_->written(holder, true);
    for (Node* node = &holder; node->parent != nullptr && node->empty();) node = leave(*node);
    return is_news_ = true;
  }

  DocumentState& state_;
  Reporter* reporter_;
  Translation ids_;
  Node* node_;  // That of the current section.
  std::size_t depth_ = 0;
  bool is_news_ = false;
};

}  // namespace

bool DocumentState::apply(const Patch& patch, std::vector<Change>* changes) {
  if (changes == nullptr) return Merge(*this, patch, nullptr).run(patch);
  Reporter reporter(replicas, *changes);
  return Merge(*this, patch, &reporter).run(patch);
}

}  // namespace joinery::detail
