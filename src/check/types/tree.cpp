#include "check/specs/tree_spec.hpp"
#include "check/types/library_replica.hpp"

#include <joinery/tree.hpp>

#include <array>
#include <map>

namespace joinery::checker {
namespace {

// A node is an item whose value is its name. Two replicas that make the same node make two items.
// An update then acts on both, and the one nearer to the root is read.
class TreeReplica final : public LibraryReplica<Tree<Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  Tree<Value> apply(const std::string& name, const std::vector<Value>& arguments) override {
    std::map<Value, std::vector<ItemId>> items = items_by_name();
    const Value& node = arguments.front();
    const ItemId parent = items.at(arguments.back()).front();
    if (!items.contains(node)) return state_.insert(self(), parent, 0, node);
    Tree<Value> delta;
    for (const ItemId& item : items[node]) {
      if (name == "move") {
        delta.merge(state_.move(self(), item, parent, 0));
      } else if (state_.contains(item)) {
        delta.merge(state_.remove(item));
      }
    }
    return delta;
  }

  [[nodiscard]] Value read() const override {
    std::vector<Value> pairs;
    for (const auto& [node, items] : items_by_name()) {
      if (items.front() == kTreeRoot) continue;
      const ItemId parent = state_.parent(items.front());
      pairs.push_back(
          Value::array(std::array{node, parent == kTreeRoot ? Value() : state_[parent]}));
    }
    return Value::set(std::move(pairs));
  }

 private:
  // Each name's are in order of depth.
  [[nodiscard]] std::map<Value, std::vector<ItemId>> items_by_name() const {
    std::map<Value, std::vector<ItemId>> items{{Value(), {kTreeRoot}}};
    std::vector<ItemId> queue{kTreeRoot};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const ItemId& child : state_.children(queue[next])) {
        items[state_[child]].push_back(child);
        queue.push_back(child);
      }
    }
    return items;
  }
};

}  // namespace

Type tree_type() {
  static const TreeSpec kSpec;
  return {.name = "tree",
          .updates = {{"move", {Argument::node, Argument::parent}}, {"remove", {Argument::node}}},
          .default_ops =
              R"([["move", "$fresh", "$any"], ["move", "$any", "$any"], ["remove", "$any"]])",
          .shape = Shape::bag,
          .document = &kSpec,
          .make = make_replica<TreeReplica>};
}

}  // namespace joinery::checker
