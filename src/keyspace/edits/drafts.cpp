#include "keyspace/edits/drafts.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kMostOwnLosses = 65'536;

}  // namespace

void Drafts::keep(Draft draft) {
  close(draft.db, draft.key, draft.stamp);
  const auto [place, is_new] = kept_.try_emplace({draft.db, draft.key, draft.stamp.writer});
  if (!is_new) return;
  bytes_ += draft.value.size();
  place->second.draft = std::make_shared<Draft>(std::move(draft));
  std::erase_if(followers_, [](const auto& copies) { return copies.expired(); });
  for (const auto& copies : followers_) copies.lock()->push_back(place->second.draft);
}

std::optional<std::string> Drafts::take(Db db, std::string_view key, const Stamp& stamp) {
  const auto found = kept_.find({db, std::string(key), stamp.writer});
  if (found == kept_.end() || found->second.draft->stamp != stamp) return std::nullopt;
  const std::shared_ptr<Draft> draft = remove(found);
  if (draft.use_count() > 1) return draft->value;  // A snapshot has yet to write it.
  return std::move(draft->value);
}

void Drafts::close(Db db, std::string_view key, const Stamp& stamp) {
  const auto found = kept_.find({db, std::string(key), stamp.writer});
  if (found != kept_.end() && found->second.draft->stamp <= stamp) remove(found);
}

std::shared_ptr<Drafts::Draft> Drafts::remove(std::map<Name, Kept>::iterator kept) {
  bytes_ -= kept->second.draft->value.size();
  return std::move(kept_.extract(kept).mapped().draft);
}

void Drafts::note_own_loss(Db db, std::string_view key, const Stamp& stamp) {
  if (own_losses_.size() < kMostOwnLosses) own_losses_.push_back({db, std::string(key), stamp});
}

void Drafts::mark() {
  for (auto& entry : kept_) entry.second.is_marked = true;
}

void Drafts::forget_marked() {
  for (auto next = kept_.begin(); next != kept_.end();) {
    if (const auto kept = next++; kept->second.is_marked) remove(kept);
  }
}

std::shared_ptr<Drafts::Copies> Drafts::follow() {
  auto copies = std::make_shared<Copies>();
  for (const auto& entry : kept_) copies->push_back(entry.second.draft);
  std::erase_if(followers_, [](const auto& other) { return other.expired(); });
  followers_.push_back(copies);
  return copies;
}

void Drafts::clear() {
  early.reset();
  kept_.clear();
  own_losses_.clear();
  bytes_ = 0;
}

}  // namespace joinery::keyspace
