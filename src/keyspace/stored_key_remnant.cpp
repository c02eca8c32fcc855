// What a deletion or an expiry does to a key's collections.
//
// It mostly removes all of them, or none. But say that a deletes a set while b, cut off, keeps
// adding to it. Then the deletion cuts through the set, and what is left has to be worked out. For
// a large key that is done in the background: the key is *rebuilding*, and commands on it wait.
//
// The remnant of a deletion then replaces the collections. That of an expiry stays beside them for
// reads to use, since a renewal may yet undo the expiry.

#include "keyspace/stored_key.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kMostRecordsAtOnce = 128;

}  // namespace

const Collection* StoredKey::collections_after_expiry(const Stamp& expiry,
                                                      std::optional<Remnant>& spare) const {
  if (collections_ == nullptr || !has_content()) return collections_;
  if (expiry == floor()) return collections_;  // As for a SET that was stamped past its deadline.
  const StampBounds stamps = collections_->all_stamps(contents_.context.writers);
  if (stamps.is_all_before(expiry)) return nullptr;
  if (stamps.is_all_after(expiry)) return collections_;
  if (const Remnant* left = remnant();
      left != nullptr && left->floor() == expiry && left->is_complete())
    return left->collections();
  if (!spare) spare.emplace(expiry).extend(collections_, SIZE_MAX, contents_.context);
  return spare->collections();
}

void StoredKey::extend_remnant(std::size_t count) {
  Remnant* left = remnant();
  if (left == nullptr || left->is_complete()) return;
  left->extend(collections_, count, contents_.context);
  if (!left->is_complete()) return;

  const Share before = share();
  const bool is_written = left->floor() == floor();
  contents_.rebuilding.erase({db_, std::string(name_)});
  ++contents_.releases;
  if (is_written) replace_collections(left->take());
  save(before, is_written);
  if (is_written) bury_if_last();
}

// The key's floor has risen.
void StoredKey::apply_floor() {
  const StampBounds stamps = collections_->all_stamps(contents_.context.writers);
  if (stamps.is_all_after(floor())) return;
  if (stamps.is_all_before(floor())) {
    replace_collections(nullptr);
  } else if (!is_large(*collections_)) {
    Remnant left(floor());
    left.extend(collections_, SIZE_MAX, contents_.context);
    replace_collections(left.take());
  } else if (Remnant& left = begin_remnant(floor()); left.is_complete()) {
    replace_collections(left.take());
  }
}

// Keeps a remnant for the key's expiry for just as long as it needs one. A deletion's goes first.
void StoredKey::review_remnant() {
  const Remnant* left = remnant();
  if (left != nullptr && left->floor() == floor() && collections_ != nullptr) return;
  const std::optional<Stamp> expiry =
      collections_ != nullptr && is_large(*collections_) ? lapsed_expiry() : std::nullopt;
  const auto cuts_through = [&](const Stamp& stamp) {
    const StampBounds stamps = collections_->all_stamps(contents_.context.writers);
    return !stamps.is_all_before(stamp) && !stamps.is_all_after(stamp);
  };
  if (expiry && *expiry != floor() && cuts_through(*expiry)) {
    begin_remnant(*expiry);
  } else if (left != nullptr) {
    drop_remnant();
  }
}

Remnant* StoredKey::remnant() const {
  if (database_.remnants.empty()) return nullptr;
  const auto found = database_.remnants.find(name_);
  return found == database_.remnants.end() ? nullptr : &found->second;
}

Remnant& StoredKey::begin_remnant(const Stamp& floor) {
  if (Remnant* left = remnant(); left != nullptr && left->floor() == floor) return *left;
  drop_remnant();
  contents_.rebuilding.emplace(db_, name_);
  return database_.remnants.emplace(name_, Remnant(floor)).first->second;
}

void StoredKey::drop_remnant() {
  Remnant* left = remnant();
  if (left == nullptr) return;
  discard(left->take());
  database_.remnants.erase(database_.remnants.find(name_));
  contents_.releases += contents_.rebuilding.erase({db_, std::string(name_)});
}

void StoredKey::replace_collections(std::unique_ptr<Collection> collections) {
  drop_remnant();
  if (of_kind(collections_, Kind::bit) != nullptr &&
      of_kind(collections.get(), Kind::bit) == nullptr)
    contents_.patched.remove(db_, name_);
  discard(std::unique_ptr<Collection>(std::exchange(collections_, collections.release())));
}

void StoredKey::discard(std::unique_ptr<Collection> collections) {
  if (collections && is_large(*collections)) contents_.trash.add(std::move(collections));
}

bool StoredKey::is_large(const Collection& collections) const {
  return collections.all_records() > std::min(contents_.slice, kMostRecordsAtOnce);
}

}  // namespace joinery::keyspace
