#include "keyspace/prefetch.hpp"

namespace joinery::keyspace {
namespace {

template <class T>
using Bunch = boost::container::small_vector<T, kPrefetched>;

void prefetch_records(const auto& table, const Bunch<Hash>& hashes) {
  for (const Hash hash : hashes) table.prefetch_place(hash);
  for (const Hash hash : hashes) table.prefetch_record(hash);
}

}  // namespace

void prefetch_keys(const Database& database, std::span<const std::string_view> names,
                   std::span<const std::string_view> elements) {
  const SplitTable& keys = database.keys;
  Bunch<Hash> hashes;
  for (const std::string_view name : names) hashes.push_back(keys.hash(name));
  prefetch_records(keys, hashes);
  if (database.flushed) prefetch_records(database.flushed->keys, hashes);

  Bunch<std::pair<const SplitTable*, Hash>> places;
  for (std::size_t at = 0; at < elements.size(); ++at) {
    const Record record = elements[at].empty() ? Record() : keys.find(hashes[at], names[at]).record;
    const Collection* collection = record ? record.collections() : nullptr;
    const SplitTable* table = collection == nullptr ? nullptr : collection->table();
    if (table != nullptr)
      table->prefetch_place(places.emplace_back(table, table->hash(elements[at])).second);
  }
  for (const auto& [table, hash] : places) table->prefetch_record(hash);
}

void prefetch_due(const Database& database, absl::btree_multiset<Due>::const_iterator from) {
  Bunch<Hash> hashes;
  for (; from != database.deadlines.end() && hashes.size() < kPrefetched; ++from)
    hashes.push_back(from->hash);
  prefetch_records(database.keys, hashes);
}

void for_each_prefetched(const Contents& contents, DeltaReader& reader, std::size_t count,
                         absl::FunctionRef<void(const Delta&)> visit) {
  std::vector<Delta> group;
  std::vector<std::string_view> names;
  std::vector<std::string_view> elements;
  for (; count > 0 && !reader.done(); group.clear(), names.clear(), elements.clear()) {
    for (; count > 0 && group.size() < kPrefetched && !reader.done(); --count) {
      names.push_back(group.emplace_back(reader.next()).key);
      elements.push_back(group.back().place.element);
    }
    prefetch_keys(*contents.databases[group.front().db], names, elements);
    for (const Delta& delta : group) visit(delta);
  }
}

}  // namespace joinery::keyspace
