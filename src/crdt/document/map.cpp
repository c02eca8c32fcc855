#include <joinery/map.hpp>

#include "crdt/document/edit.hpp"

namespace joinery::detail {

std::size_t key_count(View map) { return map.node.key_count; }

bool has_key(View map, std::string_view key) { return is_present(map.node.generation_of(key)); }

std::vector<std::string_view> key_names(View map) {
  std::vector<std::string_view> names;
  for (const auto& [edge, child] : map.node.children) {
    if (is_present(child.generation)) names.emplace_back(edge.name);
  }
  return names;
}

void set_key_present(const LocalUpdate& update, const ReplicaId& self, std::string_view key,
                     bool should_be_present) {
  Edit edit(update, self);
  if (is_present(edit.node().generation_of(key)) == should_be_present) {
    edit.abandon();
    return;
  }
  edit.toggle_key(key);
  edit.commit();
}

}  // namespace joinery::detail
