// Merging and forgetting. stored_key_remnant.cpp has what a deletion does to a key's collections,
// and stored_key_edits.cpp the changes to part of a string.

#include "keyspace/stored_key.hpp"

#include "keyspace/invariant.hpp"

namespace joinery::keyspace {

StoredKey::StoredKey(Contents& contents, Db db, std::string_view name)
    : contents_(contents),
      database_(*contents.databases[db]),
      db_(db),
      name_(name),
      hash_(database_.keys.hash(name)),
      found_(database_.keys.find(hash_, name)),
      collections_(found_.record ? found_.record.collections() : nullptr),
      state_(found_.record ? found_.record.state(contents.context.writers, &record_size_)
                           : State()) {
  if (database_.flushed && !found_.record) take_from_flushed();
}

void StoredKey::reload() {
  found_ = database_.keys.find(hash_, name_);
  collections_ = found_.record ? found_.record.collections() : nullptr;
  state_ = found_.record ? found_.record.state(contents_.context.writers, &record_size_) : State();
}

Stamp StoredKey::latest_stamp() const {
  const Stamp& latest = own().cell.latest_stamp();
  if (collections_ == nullptr) return latest;
  return std::max(latest, collections_->all_stamps(contents_.context.writers).latest);
}

// The flush has not come to this key yet, so its deletion is merged now.
void StoredKey::take_from_flushed() {
  Flushed& flushed = *database_.flushed;
  const Record record = flushed.keys.find(hash_, name_);
  if (!record) return;
  found_ = {.record = record};
  collections_ = record.collections();
  state_ = record.state(contents_.context.writers, &record_size_);
  database_.keys.take_back(flushed.keys, hash_, record, record_size_);
  merge({}, deletion(state_.number(), flushed.stamp, flushed.level), Source::flush);
  invariant(!has_content(), "a flush is stamped after all that it deletes");
}

bool StoredKey::merge(Place place, const State& delta, Source source) {
  if (place.kind >= Kind::draft) return merge_edit(place, delta);
  if (place.is_own() && (own().cell.is_draft || delta.state().cell.is_draft) &&
      source != Source::page)
    keep_losing_draft(delta);
  const Share before = share();
  const std::uint64_t old_epoch = state_.number();
  const Collection* const old_collections = collections_;
  bool own_changed = false;
  Change change = Change::none;
  if (place.is_own()) {
    own_changed = merge_own(delta);
  } else {
    const Deadline& carried = delta.state().deadline;
    own_changed = (delta.number() > old_epoch || !carried.is_blank()) &&
                  merge_own(deadline_delta(delta.number(), carried));
    change = merge_element(place, delta);
  }
  if (!own_changed && change == Change::none) return false;

  const bool is_news = source == Source::write;
  if (is_news) announce(delta, /*had_content=*/before.kinds != 0);
  contents_.awaited.touch(AwaitedKeys::token_of(db_, hash_));
  const bool lacks_rating = before.kinds == 0 && contents_.usage.policy().tracks_use();
  save(before, own_changed || collections_ != old_collections || lacks_rating);
  if (!has_content()) {
    bury_if_last();
    return true;
  }
  if (contents_.usage.policy().tracks_use() && is_news && before.kinds != 0)
    contents_.usage.note_use(found_.record);
  if (is_news &&
      (place.is_own() ? own_changed : change == Change::seen || state_.number() != old_epoch))
    contents_.watches.touch(db_, name_);
  if (database_.doomed && (before.kinds == 0 || state_.number() != old_epoch))
    database_.doomed->keys.add(db_, name_, state_.number());
  return true;
}

void StoredKey::announce(const State& delta, bool had_content) {
  if (!had_content && !has_content()) return;
  if (!had_content) note_new_key(delta);
  contents_.events.tell_change(db_, name_);
}

void StoredKey::note_new_key(const State& delta) {
  contents_.events.tell({EventClass::added, "new"}, db_, name_);
  if (!contents_.usage.policy().evicts()) return;
  contents_.usage.lateness().note_new_key(delta.state().cell.latest_time(),
                                          contents_.context.clock.time());
}

bool StoredKey::merge_own(const State& delta) {
  Context& context = contents_.context;
  if (collections_ == nullptr) return state_.merge(delta, context.clock);

  if (collections_->kind() == Kind::bit) postpone_folding(delta.state().deadline);
  const std::uint64_t old_epoch = state_.number();
  const Stamp old_floor = floor();
  if (!state_.merge(delta, context.clock)) return false;
  if (state_.number() != old_epoch) {
    replace_collections(nullptr);
  } else if (floor() != old_floor) {
    apply_floor();
  }
  return true;
}

Change StoredKey::merge_element(Place place, const State& delta) {
  Context& context = contents_.context;
  Cell cell = delta.state().cell;
  context.clock.observe({.time = cell.latest_time()});
  cell.drop_through(floor());
  if (delta.number() < state_.number() || cell.is_blank()) return Change::none;

  std::unique_ptr<Collection> first(collections_);
  Collection& elements = add_kind(first, place.kind);
  collections_ = first.release();
  const Change change = elements.merge(place.element, cell, context);
  if (change == Change::none) return change;

  contents_.trash.keep_pace();
  if (Remnant* left = remnant()) left->merge(place, cell, context);
  if (place.kind == Kind::bit) contents_.patched.note(db_, name_, cell.base.stamp());
  if (!cell.exists()) contents_.graveyard.bury(db_, name_, place, state_of(state_.number(), cell));
  return change;
}

// A key's own tombstone can only go after its elements' have.
void StoredKey::bury_if_last() {
  if (collections_ == nullptr && !has_content() && !own().is_blank())
    contents_.graveyard.bury(db_, name_, {}, state_);
}

bool StoredKey::still_has(Place place, const State& tombstone) const {
  if (place.is_own()) return collections_ == nullptr && state_ == tombstone;
  const Collection* elements = of_kind(collections_, place.kind);
  return elements != nullptr && tombstone.number() == state_.number() &&
         elements->has_tombstone(place.element, tombstone.state().cell, contents_.context.writers);
}

void StoredKey::forget(Place place, const State& tombstone) {
  if (!still_has(place, tombstone)) return;
  const Share before = share();
  if (place.is_own()) {
    invariant(!has_content(), "only a tombstone is forgotten");
    state_ = state_of(state_.number());
  } else {
    if (Remnant* left = remnant()) left->forget(place);
    std::unique_ptr<Collection> first(collections_);
    forget_element(first, place.kind, place.element);
    collections_ = first.release();
    bury_if_last();
  }
  save(before, bool{found_.record});
}

void StoredKey::erase(Place place) {
  const Share before = share();
  const Collection* const old_collections = collections_;
  std::unique_ptr<Collection> first(collections_);
  Collection& elements = add_kind(first, place.kind);
  elements.erase(place.element);
  if (elements.records() == 0) forget_element(first, place.kind, place.element);
  collections_ = first.release();
  save(before, collections_ != old_collections);
  bury_if_last();
  contents_.awaited.touch(AwaitedKeys::token_of(db_, hash_));
  contents_.events.tell_change(db_, name_);
  if (!has_content()) return;
  contents_.watches.touch(db_, name_);
  if (contents_.usage.policy().tracks_use()) contents_.usage.note_use(found_.record);
}

void StoredKey::drop() {
  const Share before = share();
  replace_collections(nullptr);
  state_ = State();
  save(before, /*has_record_changed=*/true);
}

void StoredKey::lapse(const Due& due) {
  const Share before = share();
  if (!before.due) return;  // A flush has just taken it.
  database_.lapsed_through = due;
  contents_.events.tell_change(db_, name_);
  save(before, false);
}

std::optional<Due> StoredKey::due(const Deadline& deadline) const {
  if (!deadline.value()) return std::nullopt;
  return Due{*deadline.value(), deadline.stamp().time, hash_};
}

bool StoredKey::has_lapsed(const Deadline& deadline) const {
  return deadline.value() && *due(deadline) <= database_.lapsed_through;
}

// The stamp of the last expiry that has lapsed.
std::optional<Stamp> StoredKey::lapsed_expiry() const {
  const Deadline& first = own().deadline;
  if (!has_lapsed(first) || !has_content()) return std::nullopt;
  if (!first.carried.value) return first.expiry_stamp();
  const Deadline later = first.after_expiry();
  return (has_lapsed(later) ? later : first).expiry_stamp();
}

// One that is rebuilding counts as readable until that is known.
bool StoredKey::is_readable() const {
  const std::optional<Stamp> expiry = lapsed_expiry();
  if (!expiry) return has_content();
  Cell cell = own().cell;
  cell.drop_through(*expiry);
  const Remnant* left = remnant();
  if (cell.exists() || (left != nullptr && !left->is_complete())) return true;
  std::optional<Remnant> spare;
  return first_with_elements(collections_after_expiry(*expiry, spare)) != nullptr;
}

void StoredKey::save(const Share& before, bool has_record_changed) {
  review_remnant();
  const bool is_live = is_readable();
  if (database_.slot_index && is_live && !(found_.record && found_.is_live))
    database_.slot_index->add(name_, hash_);
  if (has_record_changed) {
    write_record(is_live);
  } else if (is_live != found_.is_live) {
    found_ = database_.keys.change_side(hash_, found_, record_size_);
  }
  recount(before);
}

void StoredKey::write_record(bool is_live, std::size_t zeros) {
  if (collections_ == nullptr && state_.number() == 0 && own().is_blank()) {
    database_.keys.erase(hash_, std::exchange(found_, {}), record_size_);
    return;
  }
  std::optional<Rating> rating;
  if (contents_.usage.policy().tracks_use() && has_content()) {
    rating = found_.record ? found_.record.rating() : std::nullopt;
    if (!rating) rating = contents_.usage.first_rating();
  }
  PackedRecord packed(name_, collections_, state_, contents_.context.writers, rating);
  if (zeros != 0) packed.pad(zeros);
  found_ = {database_.keys.store(hash_, found_, record_size_, packed, is_live), is_live};
  record_size_ = packed.size();
  // The value has moved, so borrow it again.
  if (auto& base = detail::Assembler::inside(state_).cell.base; base.value()) {
    detail::Assembler::value(base) = found_.record.value();
  }
}

StoredKey::Share StoredKey::share() const {
  Share share{.kinds = own().cell.exists() ? 1U : 0U};
  for (const Collection* elements = collections_; elements != nullptr;
       elements = elements->next.get()) {
    const std::size_t bytes = elements->footprint();
    share.collection_bytes += bytes;
    if (found_.is_live) share.live_extra_bytes += bytes - elements->dormant_footprint();
    share.tombstones += elements->records() - elements->size();
    if (elements->size() > 0) share.kinds = is_overlay(elements->kind()) ? 1 : share.kinds + 1;
  }
  if (share.kinds == 0 && !own().is_blank()) ++share.tombstones;
  const Deadline& deadline = own().deadline;
  if (share.kinds == 0 || !deadline.value()) return share;
  share.due = due(deadline);
  if (deadline.carried.value && deadline.carried.stamp > deadline.expiry_stamp())
    share.later_due = due(deadline.after_expiry());
  if (found_.is_live) share.live_extra_bytes += kBytesPerDue;
  share.has_lapsed = share.due <= database_.lapsed_through;
  share.is_expiring =
      found_.is_live && std::max(share.due, share.later_due) > database_.lapsed_through;
  if (share.is_expiring)
    share.expiring_bytes = slabs::capacity_for(record_size_) + share.live_extra_bytes;
  return share;
}

std::size_t StoredKey::footprint() const {
  return slabs::capacity_for(record_size_) + share().live_extra_bytes;
}

void StoredKey::recount(const Share& before) {
  const Share after = share();
  database_.expiring += std::size_t{after.is_expiring} - std::size_t{before.is_expiring};
  database_.conflicts += std::size_t{after.kinds > 1} - std::size_t{before.kinds > 1};
  database_.collection_bytes += after.collection_bytes - before.collection_bytes;
  database_.live_extra_bytes += after.live_extra_bytes - before.live_extra_bytes;
  database_.expiring_bytes += after.expiring_bytes - before.expiring_bytes;
  database_.tombstones += after.tombstones - before.tombstones;
  database_.lapsed += std::size_t{after.has_lapsed} - std::size_t{before.has_lapsed};
  if (before.due != after.due) reindex(before.due, after.due);
  if (before.later_due != after.later_due) reindex(before.later_due, after.later_due);
}

void StoredKey::reindex(const std::optional<Due>& before, const std::optional<Due>& after) {
  auto& deadlines = database_.deadlines;
  if (before) {
    const auto indexed = deadlines.find(*before);
    invariant(indexed != deadlines.end(), "each key's deadline is in the index");
    deadlines.erase(indexed);
  }
  if (after) deadlines.insert(*after);
}

}  // namespace joinery::keyspace
