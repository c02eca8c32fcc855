#include "keyspace/ordered/sequence.hpp"

#include <algorithm>

namespace joinery::keyspace {
namespace {

constexpr std::size_t kBlocksShedAtOnce = 256;
constexpr std::size_t kMostBookmarks = 10'000;

}  // namespace

Sequence::Spot Sequence::spot_of(std::string_view name) const {
  if (size_ == 0) return {};
  const Block& last = *blocks_.back();
  if (const int order = last.compare(last.size() - 1, name); order <= 0)
    return {blocks_.size() - 1, last.size() - (order == 0 ? 1 : 0), order == 0};
  if (const int order = blocks_.front()->compare(0, name); order >= 0) return {0, 0, order == 0};

  const auto after = std::ranges::partition_point(
      blocks_, [&](const auto& block) { return block->compare(0, name) <= 0; });
  const Block& block = *after[-1];
  const std::size_t index = block.count_before(name);
  return {static_cast<std::size_t>(after - blocks_.begin() - 1), index,
          index < block.size() && block.compare(index, name) == 0};
}

Sequence::Spot Sequence::spot_of(std::size_t rank) const {
  if (rank <= size_ / 2) {
    std::size_t block = 0;
    for (; rank >= blocks_[block]->size(); ++block) rank -= blocks_[block]->size();
    return {block, rank, true};
  }
  std::size_t block = blocks_.size() - 1;
  std::size_t from_end = size_ - rank;
  for (; from_end > blocks_[block]->size(); --block) from_end -= blocks_[block]->size();
  return {block, blocks_[block]->size() - from_end, true};
}

std::optional<Item> Sequence::find(std::string_view name) const {
  const Spot spot = spot_of(name);
  if (!spot.is_taken) return std::nullopt;
  std::string same;
  Item item = blocks_[spot.block]->at(spot.index, same);
  item.name = name;
  return item;
}

std::string Sequence::last_name() const {
  std::string name;
  std::ignore = blocks_.back()->at(blocks_.back()->size() - 1, name);
  return name;
}

std::size_t Sequence::count_between(std::string_view begin, std::string_view end) const {
  const Spot from = spot_of(begin);
  const Spot to = spot_of(end);
  std::size_t count = to.index - from.index;
  for (std::size_t block = from.block; block < to.block; ++block) count += blocks_[block]->size();
  return count;
}

void Sequence::visit_from(std::string_view name, Direction direction, Visitor visit) const {
  if (size_ > 0) visit_from(spot_of(name), direction, visit);
}

void Sequence::visit_from(std::size_t rank, Direction direction, Visitor visit) const {
  if (rank < size_) visit_from(spot_of(rank), direction, visit);
}

void Sequence::visit_from(Spot spot, Direction direction, Visitor visit) const {
  std::string name;
  auto [block, index, is_taken] = spot;
  if (direction == Direction::forward) {
    for (; block < blocks_.size(); ++block, index = 0) {
      while (index < blocks_[block]->size()) {
        if (!visit(blocks_[block]->at(index++, name))) return;
      }
    }
    return;
  }
  for (index += is_taken ? 1 : 0;; index = blocks_[--block]->size()) {
    while (index > 0) {
      if (!visit(blocks_[block]->at(--index, name))) return;
    }
    if (block == 0) return;
  }
}

void Sequence::visit_under(std::string_view prefix, std::string_view rest, Visitor visit) const {
  visit_from(std::string(prefix).append(rest), Direction::forward,
             [&](const Item& item) { return item.name.starts_with(prefix) && visit(item); });
}

void Sequence::visit_values(std::size_t rank, std::size_t count,
                            absl::FunctionRef<void(std::string_view)> visit) const {
  if (count == 0) return;
  for (Spot spot = spot_of(rank); count > 0; ++spot.block, spot.index = 0) {
    const Block& block = *blocks_[spot.block];
    for (; count > 0 && spot.index < block.size(); --count) visit(block.value_at(spot.index++));
  }
}

void Sequence::put(const Item& item) {
  Spot spot = spot_of(item.name);
  if (spot.is_taken) {
    erase(spot);
    spot = spot_of(item.name);
  }
  spot = make_room(spot, item);
  change(spot.block, [&](Block& block) { block.insert(spot.index, item); });
  ++size_;
  if (bookmarks_) move_bookmarks_back_to(item.name);
}

Sequence::Spot Sequence::make_room(Spot spot, const Item& item) {
  if (size_ == 0) {
    add_block(0, Block(item));
    return {};
  }
  const bool is_large = Block::needs_its_own(item);
  const std::size_t items = blocks_[spot.block]->size();
  if (!is_large && !blocks_[spot.block]->is_full()) return spot;

  if (spot.index != 0 && spot.index != items) {
    split(spot.block, is_large ? spot.index : items / 2);
    return make_room(spot_of(item.name), item);
  }
  const std::size_t place = spot.block + (spot.index == 0 ? 0 : 1);
  if (!is_large && place < blocks_.size() && !blocks_[place]->is_full()) return {place, 0};
  Block block(item);
  if (!is_large) change(spot.block, [&](Block& full) { block.take_over_from(full); });
  add_block(place, std::move(block));
  return {place, 0};
}

void Sequence::split(std::size_t block, std::size_t index) {
  std::optional<Block> rest;
  change(block, [&](Block& whole) { rest = whole.split(index); });
  add_block(block + 1, std::move(*rest));
}

void Sequence::add_block(std::size_t place, Block block) {
  block_bytes_ += block.footprint();
  if (blocks_.full()) blocks_.set_capacity(std::max<std::size_t>(1, 2 * blocks_.size()));
  auto added = std::make_unique<Block>(std::move(block));
  const auto at = blocks_.begin() + static_cast<std::ptrdiff_t>(place);
  // Each moves the blocks on one side only.
  place < blocks_.size() / 2 ? blocks_.rinsert(at, std::move(added))
                             : blocks_.insert(at, std::move(added));
}

void Sequence::erase(std::string_view name) {
  if (const Spot spot = spot_of(name); spot.is_taken) erase(spot);
}

void Sequence::erase(Spot spot) {
  --size_;
  if (blocks_[spot.block]->size() > 1) {
    change(spot.block, [&](Block& block) { block.erase(spot.index); });
    return;
  }
  block_bytes_ -= blocks_[spot.block]->footprint();
  const auto at = blocks_.begin() + static_cast<std::ptrdiff_t>(spot.block);
  spot.block < blocks_.size() / 2 ? blocks_.rerase(at) : blocks_.erase(at);
}

bool Sequence::shed() {
  if (blocks_.empty()) return false;
  blocks_.erase_end(std::min(kBlocksShedAtOnce, blocks_.size()));
  return true;
}

const Sequence::Bookmark* Sequence::bookmark(const std::string& reader) const {
  if (!bookmarks_) return nullptr;
  const auto found = bookmarks_->by_reader.find(reader);
  return found == bookmarks_->by_reader.end() ? nullptr : &found->second;
}

void Sequence::set_bookmark(const std::string& reader, std::optional<Bookmark> bookmark) const {
  if (!bookmark) {
    if (bookmarks_) bookmarks_->by_reader.erase(reader);
    return;
  }
  // Readers that have gone do not always say so.
  if (!bookmarks_ || bookmarks_->by_reader.size() > kMostBookmarks)
    bookmarks_ = std::make_unique<Bookmarks>();
  bookmarks_->furthest = std::max(bookmarks_->furthest, bookmark->name);
  bookmarks_->by_reader[reader] = std::move(*bookmark);
}

void Sequence::move_bookmarks_back_to(std::string_view name) {
  if (name > bookmarks_->furthest || name[0] != bookmarks_->furthest[0]) return;
  for (auto& [reader, bookmark] : bookmarks_->by_reader) {
    if (name < bookmark.name) bookmark.name = name;
  }
}

}  // namespace joinery::keyspace
