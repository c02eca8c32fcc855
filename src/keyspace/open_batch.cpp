#include "keyspace/open_batch.hpp"

#include "keyspace/invariant.hpp"
#include "keyspace/stored_key.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kLongString = 256;

}  // namespace

void OpenBatch::add(Db db, std::string_view key, Place place, const State& delta) {
  if (const Routes::Entry* home = contents_.routes.of(db, key);
      home != nullptr && place.kind != Kind::draft) {
    invariant(home->second.is_local(), "only a key's home writes to it");
    homes_.insert(home->first);
  }
  const auto& [cell, deadline] = delta.state();
  if (place.kind == Kind::splice && is_rewriting(db, key)) {
    rewritten_bytes_ += cell.base.value()->size();
  } else if (place.is_own() && deadline.written.stamp().time == 0 &&
             cell.base.value().value_or("").size() > kLongString) {
    std::size_t& counted = rewritten_[{db, std::string(key)}];
    const std::size_t bytes = std::max(counted, key.size() + cell.base.value()->size());
    rewritten_bytes_ += bytes - std::exchange(counted, bytes);
  } else {
    deltas_.add(db, key, place, delta);
  }
}

void OpenBatch::note_homes_in(Db db) {
  for (const auto& [prefix, route] : contents_.routes.all()) {
    if (prefix.db == db && route.to == Route::To::here) homes_.insert(prefix);
  }
}

std::string OpenBatch::take(std::string head) {
  rewritten_bytes_ = 0;
  homes_.clear();
  for (const auto& rewritten : std::exchange(rewritten_, {})) {
    const auto& [db, name] = rewritten.first;
    const StoredKey key(contents_, db, name);
    const Cell& cell = key.own().cell;
    if (!cell.base.value()) continue;
    State delta = deadline_delta(key.state().number(), {.carried = key.own().deadline.carried});
    detail::Assembler::inside(delta).cell = {.base = cell.base, .is_draft = cell.is_draft};
    deltas_.add(db, name, {}, delta);
  }
  return deltas_.take(std::move(head));
}

}  // namespace joinery::keyspace
