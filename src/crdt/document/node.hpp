#pragma once

#include "crdt/document/items.hpp"

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::detail {

/// The most steps from a document to one of its values.
inline constexpr std::size_t kMaxDepth = 64;

inline Edge key_edge(std::string_view key, std::uint64_t generation = 0) {
  return {.kind = Step::Kind::key, .name = std::string(key), .number = generation};
}
inline Edge item_edge(Id item) { return {.kind = Step::Kind::item, .number = item}; }
inline bool leads_to_generation(const Edge& edge) {
  return edge.kind == Step::Kind::key && edge.number == 0;
}
inline bool is_present(std::uint64_t generation) { return generation % 2 == 1; }

/// One value in a document. It has no type: it holds whatever was written at its path.
struct Node {
  [[nodiscard]] const Node* child(const Edge& to) const {
    const auto found = children.find(to);
    return found == children.end() ? nullptr : &found->second;
  }

  [[nodiscard]] std::uint64_t generation_of(std::string_view key) const {
    const Node* found = child(key_edge(key));
    return found == nullptr ? 0 : found->generation;
  }

  /// An item that no replica here can have made gets the id 0.
  [[nodiscard]] Edge edge_for(const Step& step, const Replicas& replicas) const {
    if (step.kind == Step::Kind::item) return item_edge(replicas.find(step.item).value_or(0));
    if (step.kind == Step::Kind::key) return key_edge(step.name, generation_of(step.name));
    return {.kind = step.kind, .name = std::string(step.name)};
  }

  /// Whether what lies at that edge can be read.
  [[nodiscard]] bool shows(const Edge& to) const {
    if (to.kind == Step::Kind::item) return to.number != 0 && items && items->contains(to.number);
    return to.kind != Step::Kind::key ||
           (is_present(to.number) && to.number == generation_of(to.name));
  }

  /// Whether it is gone for good. An item or key whose insert has yet to arrive is neither shown
  /// nor dropped.
  [[nodiscard]] bool has_dropped(const Edge& to) const {
    if (to.kind == Step::Kind::item) return items && items->is_deleted(to.number);
    return to.kind == Step::Kind::key && to.number != 0 && to.number < generation_of(to.name);
  }

  [[nodiscard]] bool empty() const {
    return children.empty() && writes.empty() && !text && !items && generation == 0;
  }

  Node* parent = nullptr;
  const Edge* edge = nullptr;
  std::map<Edge, Node> children;  ///< None is empty.
  std::vector<Write> writes;
  std::unique_ptr<Sequence> text;
  std::unique_ptr<Items> items;
  std::uint64_t generation = 0;  ///< The highest of `writes`, where those are a key's generation.
  std::size_t key_count = 0;
};

}  // namespace joinery::detail
