#include "check/specs/tree_spec.hpp"

#include "check/specs/tree_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace joinery::checker {
namespace {

// A read, as each node's parent.
struct ReadTree {
  explicit ReadTree(const Value& read) {
    constexpr std::string_view kForm = "a tree reads as an array of [node, parent]";
    if (!read.is_array()) flaw = kForm;
    for (const Value& item : read.is_array() ? read.elements() : std::vector<Value>()) {
      const std::vector<Value> pair = item.is_array() ? item.elements() : std::vector<Value>();
      if (pair.size() != 2 || !pair[0].is_string() || !(pair[1].is_string() || pair[1].is_null())) {
        flaw = kForm;
      } else if (!parents.emplace(pair[0], pair[1]).second) {
        flaw = fmt::format("that has {} twice", shown(pair[0]));
      }
    }
  }

  // The node and those above it, until the root, a node that is absent or a cycle.
  [[nodiscard]] std::vector<Value> lineage(const Value& node) const {
    std::vector<Value> nodes{node};
    while (parents.contains(nodes.back()) && nodes.size() <= parents.size())
      nodes.push_back(parents.at(nodes.back()));
    return nodes;
  }

  [[nodiscard]] bool has(const Value& place) const {
    return place.is_null() || parents.contains(place);
  }

  std::map<Value, Value> parents;
  std::string flaw;
};

std::string under(const Value& parent) {
  return parent.is_null() ? "at the root" : "under " + shown(parent);
}

// Whatever is missing, this holds: `heard` is all that can have reached the replica.
std::string malformed(const ReadTree& tree, const Seen& heard) {
  if (!tree.flaw.empty()) return tree.flaw;
  const std::vector<Value> made = heard.named("move").arguments();
  for (const auto& [node, parent] : tree.parents) {
    if (!std::ranges::binary_search(made, node))
      return fmt::format("no move that it has seen makes {}", shown(node));
  }
  for (const auto& [node, parent] : tree.parents) {
    const Value top = tree.lineage(node).back();
    if (tree.parents.contains(top)) return fmt::format("{} is its own ancestor", shown(top));
    if (!top.is_null())
      return fmt::format("{} is {}, which is not in the tree", shown(node), under(top));
  }
  return "";
}

std::string misplaced(const ReadTree& tree, const Seen& seen, const Knowledge& knowledge) {
  const TreeHistory history(seen);
  const auto event_of = [&](std::size_t write) { return knowledge.writes[write].name; };
  for (const Value& node : seen.named("move").arguments()) {
    const auto found = tree.parents.find(node);
    if (found == tree.parents.end()) {
      if (history.may_be_removed(node)) continue;
      return fmt::format("that lacks {}, and neither it nor an ancestor was removed", shown(node));
    }
    if (const auto write = history.sure_remove(node))
      return fmt::format("#{} removed {}, with no concurrent rival", event_of(*write), shown(node));
    const std::vector<Value> parents = history.possible_parents(node);
    if (std::ranges::count(parents, found->second) > 0) continue;
    std::vector<std::string> places;
    std::ranges::transform(parents, std::back_inserter(places), under);
    return fmt::format("its moves leave {} {}, and not {}", shown(node), fmt::join(places, " or "),
                       under(found->second));
  }
  return "";
}

}  // namespace

std::vector<Value> TreeSpec::places(const Value& read) const {
  std::vector<Value> nodes{Value()};
  const ReadTree tree(read);
  for (const auto& [node, parent] : tree.parents) nodes.push_back(node);
  return nodes;
}

std::string TreeSpec::misfit(const Update& update, const Value& read, const Seen& seen) const {
  const ReadTree tree(read);
  const Value& node = update.arguments.front();
  const Value& parent = update.arguments.back();
  const auto absent = [](const Value& place) {
    return fmt::format("{} is not in the tree that its replica reads", shown(place));
  };
  const bool is_new = update.name == "move" && node.is_string() && seen.about(node).empty();
  if (!tree.parents.contains(node) && !is_new) return absent(node);
  if (update.name == "remove") return "";
  if (!tree.has(parent)) return absent(parent);
  return std::ranges::count(tree.lineage(parent), node) == 0
             ? ""
             : fmt::format("it would make {} its own ancestor", shown(node));
}

bool TreeSpec::is_idle(const Update& update, const Value& read) const {
  const ReadTree tree(read);
  const auto found = tree.parents.find(update.arguments.front());
  return update.name == "move" && found != tree.parents.end() &&
         found->second == update.arguments.back();
}

std::optional<Update> TreeSpec::refitted(Update update, const Value& then, const Value& now) const {
  const ReadTree old(then);
  const ReadTree tree(now);
  if (old.has(update.arguments.front()) != tree.has(update.arguments.front())) return std::nullopt;
  if (update.name == "remove") return update;
  const std::vector<Value> above = old.lineage(update.arguments.back());
  const auto nearest =
      std::ranges::find_if(above, [&](const Value& place) { return tree.has(place); });
  update.arguments.back() = nearest == above.end() ? Value() : *nearest;
  return update;
}

std::optional<Breach> TreeSpec::judge(const Reading& reading) const {
  const Knowledge& knowledge = reading.trace.knowledge();
  const WriteSet seen = knowledge.seen[reading.replica];
  const ReadTree tree(reading.value);
  std::string fault = malformed(tree, Seen(reading.setting, knowledge, knowledge.with_pasts(seen)));
  if (fault.empty() && knowledge.is_gapless(seen))
    fault = misplaced(tree, Seen(reading.setting, knowledge, seen), knowledge);
  return fault.empty() ? std::nullopt : std::optional(Breach{std::move(fault)});
}

}  // namespace joinery::checker
