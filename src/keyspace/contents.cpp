#include "keyspace/contents.hpp"

#include "keyspace/invariant.hpp"

namespace joinery::keyspace {

Database::~Database() {
  const auto free_collections = [](Record record) { delete record.collections(); };
  std::ignore = keys.scan_all(0, SIZE_MAX, free_collections);
  if (flushed) flushed->keys.scan(0, SIZE_MAX, free_collections);
}

Record Database::find(const Due& due, const Writers& writers) const {
  const auto has_it = [&](Record candidate) {
    const Deadline deadline = candidate.state(writers).state().deadline;
    return deadline.written.value() == due.deadline || deadline.carried.value == due.deadline;
  };
  Record record = keys.find(due.hash, has_it).record;
  if (!record && flushed) record = flushed->keys.find(due.hash, has_it);
  invariant(bool{record}, "each deadline in the index is a key's");
  return record;
}

}  // namespace joinery::keyspace
