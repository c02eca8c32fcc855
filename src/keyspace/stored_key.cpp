#include "keyspace/stored_key.hpp"

namespace joinery::keyspace {

StoredKey::StoredKey(Contents& contents, Db db, std::string_view name)
    : contents_(contents),
      database_(*contents.databases[db]),
      db_(db),
      name_(name),
      hash_(database_.keys.hash(name)),
      record_(database_.keys.find(hash_, name)),
      collections_(record_ ? record_.collections() : nullptr),
      state_(record_ ? record_.state(contents.context.writers, &record_size_) : State()) {}

bool StoredKey::merge(Place place, const State& delta) {
  const Share before = share();
  const Collection* const old_collections = collections_;
  bool own_changed = false;
  Change change = Change::none;
  if (place.is_own()) {
    own_changed = merge_own(delta);
  } else {
    own_changed = delta.number() > state_.number() && merge_own(state_of(delta.number()));
    change = merge_element(place, delta);
  }
  if (!own_changed && change == Change::none) return false;

  if (own_changed || collections_ != old_collections) write_record();
  recount(before);
  if (!has_content()) {
    bury_if_last();
  } else if (own_changed || change == Change::seen) {
    contents_.watches.touch(db_, name_);
  }
  return true;
}

bool StoredKey::merge_own(const State& delta) {
  Context& context = contents_.context;
  if (collections_ == nullptr) return state_.merge(delta, context.clock);

  const std::uint64_t old_epoch = state_.number();
  const Stamp old_floor = own().cell.base.stamp();
  if (!state_.merge(delta, context.clock)) return false;
  if (state_.number() != old_epoch) {
    replace_collections(nullptr);
  } else if (const Stamp& floor = own().cell.base.stamp(); floor != old_floor) {
    replace_collections(collections_->after(floor, context));
  }
  return true;
}

Change StoredKey::merge_element(Place place, const State& delta) {
  Context& context = contents_.context;
  Cell cell = delta.state().cell;
  context.clock.observe({.time = cell.latest_time()});
  cell.drop_through(own().cell.base.stamp());
  if (delta.number() < state_.number() || cell.is_blank()) return Change::none;

  Collection& elements = collection(place.kind);
  const Change change = elements.merge(place.element, cell, context);
  if (change != Change::none && !cell.exists()) {
    contents_.graveyard.bury(db_, name_, place, state_of(state_.number(), cell));
  }
  return change;
}

// Adds one, in order of kind, if there is none.
Collection& StoredKey::collection(Kind kind) {
  std::unique_ptr<Collection> first(collections_);
  std::unique_ptr<Collection>* link = &first;
  while (*link && (*link)->kind() < kind) link = &(*link)->next;
  if (!*link || (*link)->kind() != kind) {
    auto added = std::make_unique<Collection>(kind);
    added->next = std::move(*link);
    *link = std::move(added);
  }
  Collection& found = **link;
  collections_ = first.release();
  return found;
}

void StoredKey::replace_collections(std::unique_ptr<Collection> collections) {
  delete std::exchange(collections_, collections.release());
}

// A key's own tombstone can only go after its elements' have.
void StoredKey::bury_if_last() {
  if (collections_ == nullptr && !has_content() && !own().is_blank())
    contents_.graveyard.bury(db_, name_, {}, state_);
}

bool StoredKey::still_has(Place place, const State& tombstone) const {
  if (place.is_own()) return collections_ == nullptr && state_ == tombstone;
  const Collection* elements = of_kind(collections_, place.kind);
  const Record record = elements == nullptr ? Record() : elements->find(place.element);
  return record && tombstone.number() == state_.number() &&
         record.state(contents_.context.writers).state().cell == tombstone.state().cell;
}

void StoredKey::forget(Place place, const State& tombstone) {
  if (!still_has(place, tombstone)) return;
  const Share before = share();
  if (place.is_own()) {
    state_ = state_of(state_.number());
  } else {
    std::unique_ptr<Collection> first(collections_);
    std::unique_ptr<Collection>* link = &first;
    while ((*link)->kind() != place.kind) link = &(*link)->next;
    (*link)->forget(place.element, contents_.context.writers);
    if ((*link)->records() == 0) *link = std::move((*link)->next);
    collections_ = first.release();
    bury_if_last();
  }
  if (record_) write_record();
  recount(before);
}

void StoredKey::write_record() {
  Writers& writers = contents_.context.writers;
  if (collections_ == nullptr && state_.number() == 0 && own().is_blank()) {
    database_.keys.erase(hash_, std::exchange(record_, {}), record_size_);
    return;
  }
  const PackedRecord packed(name_, collections_, state_, writers);
  record_ = database_.keys.store(hash_, record_, record_size_, packed);
  record_size_ = packed.size();
  // The value has moved, so borrow it again.
  if (auto& base = detail::Assembler::inside(state_).cell.base; base.value()) {
    base = detail::Assembler::lww(base.stamp(), std::optional(record_.value()));
  }
}

StoredKey::Share StoredKey::share() const {
  Share share{.kinds = own().cell.exists() ? 1U : 0U};
  if (const auto& deadline = own().deadline; deadline.value())
    share.due = Due{*deadline.value(), deadline.stamp().time, hash_};
  for (const Collection* elements = collections_; elements != nullptr;
       elements = elements->next.get()) {
    share.collection_bytes += elements->footprint();
    share.tombstones += elements->records() - elements->size();
    if (elements->size() > 0) ++share.kinds;
  }
  if (share.kinds == 0 && !own().is_blank()) ++share.tombstones;
  return share;
}

void StoredKey::recount(const Share& before) {
  const Share after = share();
  database_.size += std::size_t{after.kinds > 0} - std::size_t{before.kinds > 0};
  database_.conflicts += std::size_t{after.kinds > 1} - std::size_t{before.kinds > 1};
  database_.collection_bytes += after.collection_bytes - before.collection_bytes;
  database_.tombstones += after.tombstones - before.tombstones;
  if (before.due == after.due) return;
  auto& deadlines = database_.deadlines;
  if (before.due) deadlines.erase(deadlines.find(*before.due));
  if (after.due) deadlines.insert(*after.due);
}

}  // namespace joinery::keyspace
