#include "check/search/views.hpp"

#include <array>

namespace joinery::checker {

Views::Views(const Rules& rules)
    : rules_(rules), needs_updates_(rules.applies_spec() || rules.has_patterns()) {
  views_.number(U"");
}

Id Views::after_write(Made write) {
  const Id view = write.past;
  if (!needs_updates_) write.update = 0;
  if (!rules_.applies_spec() && rules_.delivery != Delivery::causal) {
    scratch_ = views_[view];
    std::erase_if(scratch_, [&](Id earlier) { return writes_[earlier].origin != write.origin; });
    write.past = views_.number(scratch_);
  }
  const std::array<char32_t, 4> key{write.origin, write.update, write.delta, write.past};
  const Id number = write_numbers_.number({key.data(), key.size()});
  if (number == writes_.size()) writes_.push_back(write);
  return after_delivery(view, number);
}

Id Views::after_delivery(Id view, Id write) {
  const char32_t only = write;
  return joined(views_[view], {&only, 1});
}

Id Views::after_sync(Id view, Id source) { return joined(views_[view], views_[source]); }

Id Views::joined(std::u32string_view a, std::u32string_view b) {
  scratch_.clear();
  std::ranges::set_union(a, b, std::back_inserter(scratch_));
  return views_.number(scratch_);
}

Id Views::added(Id before, Id after) const {
  return *std::ranges::mismatch(views_[before], views_[after]).in2;
}

Knowledge Views::knowledge(std::span<const Id> views) const {
  std::u32string all;
  for (const Id view : views) all += views_[view];
  const bool may_have_gaps = rules_.delivery == Delivery::any || rules_.delivery == Delivery::fifo;
  for (std::size_t next = 0; may_have_gaps && next < all.size(); ++next) {
    for (const char32_t earlier : views_[writes_[all[next]].past]) {
      if (all.find(earlier) == std::u32string::npos) all += earlier;
    }
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  const auto members = [&](Id view) {
    WriteSet set = 0;
    for (const char32_t write : views_[view]) set |= only_write(all.find(write));
    return set;
  };

  Knowledge knowledge(views.size());
  std::ranges::transform(views, knowledge.seen.begin(), members);
  knowledge.writes.reserve(all.size());
  for (const Id number : all) {
    const Made& made = writes_[number];
    knowledge.writes.push_back(
        {.name = number, .origin = made.origin, .update = made.update, .past = members(made.past)});
  }
  return knowledge;
}

std::size_t Views::bytes() const {
  return views_.bytes() + write_numbers_.bytes() + bytes_of(writes_);
}

}  // namespace joinery::checker
