#include <joinery/detail/leaves.hpp>

#include "crdt/document/edit.hpp"

#include <algorithm>

namespace joinery::detail {

std::vector<std::string_view> written_values(View value, const ReplicaId* writer) {
  const Replicas& replicas = value.state.replicas;
  boost::container::small_vector<const Write*, 4> writes;
  for (const Write& write : value.node.writes) {
    if (writer == nullptr || replicas.name(replica_of(write.id)) == *writer)
      writes.push_back(&write);
  }
  std::ranges::sort(writes, [&](Id a, Id b) { return replicas.precedes(a, b); }, &Write::id);
  std::vector<std::string_view> values;
  for (const Write* write : writes) values.emplace_back(write->value);
  return values;
}

std::size_t element_count(View set) { return set.node.children.size(); }

std::vector<std::string_view> element_names(View set) {
  std::vector<std::string_view> names;
  for (const auto& [edge, child] : set.node.children) names.emplace_back(edge.name);
  return names;
}

void write_value(const LocalUpdate& update, const ReplicaId& self, std::string_view value,
                 Retire retire) {
  Edit edit(update, self);
  for (const Write& write : edit.node().writes) {
    if (retire == Retire::all || update.state.replicas.name(replica_of(write.id)) == self)
      edit.retire(write.id);
  }
  edit.write(std::string(value));
  edit.commit();
}

void clear_value(const LocalUpdate& update) {
  const ReplicaId nobody;
  Edit edit(update, nobody);
  if (edit.node().empty()) {
    edit.abandon();
    return;
  }
  edit.retire(edit.node());
  for (const auto& [edge, element] : edit.node().children) edit.retire(element);
  edit.commit();
}

}  // namespace joinery::detail
