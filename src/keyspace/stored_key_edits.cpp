// Changes to part of a string, which are made where it lies: splices, and the folding of patches.

#include "keyspace/stored_key.hpp"

namespace joinery::keyspace {

bool StoredKey::merge_edit(Place place, const State& delta) {
  if (place.kind == Kind::splice) return merge_splice(Splice::named(place.element), delta);
  const auto& draft = delta.state().cell.base;
  if (draft.value()) {
    contents_.drafts.keep({db_, std::string(name_), draft.stamp(), std::string(*draft.value())});
  } else if (contents_.drafts.early) {
    contents_.drafts.early->add(db_, name_, place, delta);
  } else {
    contents_.drafts.close(db_, name_, draft.stamp());
  }
  return false;
}

bool StoredKey::merge_splice(const Splice& splice, const State& delta) {
  const Stamp& stamp = delta.state().cell.base.stamp();
  const std::string_view bytes = delta.state().cell.base.value().value();
  const Stamp base{splice.base_time, stamp.writer};
  contents_.context.clock.observe(stamp);

  const auto merge_whole = [&](std::string_view value) {
    State whole = delta;
    detail::Assembler::inside(whole).cell = {
        .base = detail::Assembler::lww(stamp, std::optional(value)), .is_draft = true};
    return merge({}, whole);
  };
  if (delta.number() == state_.number() && floor() == base && own().cell.base.value()) {
    const std::span<char> value = value_of_at_least(splice.offset + bytes.size());
    std::ranges::copy(bytes, &value[splice.offset]);
    return merge_whole({value.data(), value.size()});
  }

  // With no draft it is early, or else it is being replayed and what came of it is here already.
  if (std::optional<std::string> draft = contents_.drafts.take(db_, name_, base)) {
    splice.apply_to(*draft, bytes);
    if (stamp > floor()) return merge_whole(*draft);
    contents_.drafts.keep({db_, std::string(name_), stamp, std::move(*draft)});
  } else if (contents_.drafts.early) {
    contents_.drafts.early->add(db_, name_, {Kind::splice, splice.name()}, delta);
  }
  return merge({}, deadline_delta(delta.number(), delta.state().deadline));
}

// The delta is about to be merged into the key's own cell.
void StoredKey::keep_losing_draft(const State& delta) {
  const Cell& theirs = delta.state().cell;
  const Stamp& stamp = theirs.base.stamp();
  // A draft of an earlier epoch can never win again.
  if (delta.number() < state_.number()) return;
  const bool is_new_epoch = delta.number() > state_.number();
  const bool wins = is_new_epoch || (stamp == floor() ? !theirs.base.value() : stamp > floor());
  const Cell& loser = wins ? own().cell : theirs;
  const auto& winner = (wins ? theirs : own().cell).base;
  const Stamp& lost = loser.base.stamp();
  if (!loser.is_draft || (winner.value() && winner.stamp().writer == lost.writer)) return;

  if (lost.writer == contents_.context.clock.replica()) {
    if (wins && !contents_.context.is_alone) contents_.drafts.note_own_loss(db_, name_, lost);
  } else if (!is_new_epoch) {
    contents_.drafts.keep({db_, std::string(name_), lost, std::string(*loser.base.value())});
  }
}

// The register's bytes, which may be written to. It must have a value.
std::span<char> StoredKey::value_of_at_least(std::size_t size) {
  if (const std::size_t old_size = found_.record.value().size(); size > old_size) {
    const Share before = share();
    write_record(found_.is_live, size - old_size);
    recount(before);
  }
  const std::string_view value = found_.record.value();
  return {found_.record.bytes() + (value.data() - found_.record.bytes()), value.size()};
}

// Say that a deadline before the last patch is renewed here. A member that has yet to hear of that
// may still write its expiry, so the patches wait until all have.
void StoredKey::postpone_folding(const Deadline& arriving) {
  const auto last_patch = static_cast<Milliseconds>(
      collections_->stamps(contents_.context.writers).latest.time / kTicksPerMillisecond);
  for (const Deadline* deadline : {&own().deadline, &arriving}) {
    if (std::min(deadline->written.value().value_or(INT64_MAX),
                 deadline->carried.value.value_or(INT64_MAX)) <= last_patch)
      contents_.patched.postpone(db_, name_);
  }
}

// Folding raises the key's floor. That would drop a slot or a sketch that was born earlier, and
// would make older bits outlive an expiry.
void StoredKey::fold_patches(const Stamp& through) {
  const Collection* patches = of_kind(collections_, Kind::bit);
  if (patches == nullptr || !own().cell.slots.empty() ||
      of_kind(collections_, Kind::sketch) != nullptr)
    return;
  if (remnant() != nullptr || (own().deadline.value() && own().deadline.expiry_stamp() < through)) {
    contents_.patched.note(db_, name_, through);
    return;
  }

  std::vector<BitPatch> folded;
  Stamp latest;
  patches->sequence().visit_under("", "", [&](const Item& item) {
    if (Stamp stamp{item.time, contents_.context.writers[item.writer]}; stamp <= through) {
      folded.push_back(BitPatch::of(item.name, item.value));
      if (stamp > latest) latest = std::move(stamp);
    }
    return true;
  });
  if (folded.empty()) return;

  restore({}, register_delta(state_.number(), latest, own().cell.base.value().value_or("")));
  const std::span<char> value = value_of_at_least(folded.back().byte() + 1);
  for (const BitPatch& patch : folded) patch.apply_to(value[patch.byte()]);
}

}  // namespace joinery::keyspace
