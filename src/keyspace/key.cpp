#include "keyspace/key.hpp"

#include "keyspace/invariant.hpp"
#include "keyspace/types/list_cells.hpp"

namespace joinery::keyspace {

using detail::Assembler;

namespace {

// A string is long enough to splice if it has this much for each cell of a slice: 4 KiB.
constexpr std::size_t kDraftBytesPerCell = 16;

}  // namespace

Key::Key(Contents& contents, OpenBatch& batch, Pager& pager, Milliseconds now, Db db,
         std::string_view name)
    : contents_(contents), batch_(batch), pager_(pager), now_(now), stored_(contents, db, name) {
  apply_expiry();
}

void Key::apply_expiry() {
  while (own().deadline.has_passed(now_)) {
    if (!expired_) expired_ = std::make_unique<Expired>(Expired{.own = stored_.own()});
    expired_->stamp = own().deadline.expiry_stamp();
    LamportClock unused("");
    expired_->own.merge(deletion(epoch(), expired_->stamp, kTopLevel).state(), unused);
  }
}

void Key::page_in(Place place) {
  page_in();
  if (!pager_.is_in_use() || place.is_own()) return;
  pager_.page_in(stored_.db(), stored_.name(), place);
  reload();
}

void Key::reload() {
  stored_.reload();
  expired_.reset();
  apply_expiry();
}

const Collection* Key::collections() const {
  return expired_ ? stored_.collections_after_expiry(expired_->stamp, expired_->remnant)
                  : stored_.collections();
}

std::optional<Kind> Key::kind() const {
  if (own().cell.exists()) return Kind::string;
  const Collection* shown = first_with_elements(collections());
  if (shown == nullptr) return std::nullopt;
  return is_overlay(shown->kind()) ? Kind::string : shown->kind();
}

Text Key::part(std::size_t offset, std::size_t size) const {
  if (!has_overlays() && own().cell.slots.empty()) {
    const std::string_view value = own().cell.base.value().value_or("");
    return Text(value.substr(std::min(offset, value.size()), size));
  }
  composed_ = std::make_unique<std::string>(overlaid().part(offset, size));
  return Text(*composed_);
}

const Sequence& Key::sequence(Kind kind) const {
  invariant(traits_of(kind).is_ordered && kind != Kind::list,
            "only a kind that is never small is read as a sequence");
  static const Sequence kEmpty;
  const Collection* collection = of_kind(collections(), kind);
  return collection == nullptr ? kEmpty : collection->sequence();
}

Cell Key::cell(Place place) const {
  if (place.is_own()) return own().cell;
  const Collection* collection = of_kind(collections(), place.kind);
  return collection == nullptr ? Cell() : collection->cell(place.element, context_.writers);
}

void Key::set(std::string_view value, std::optional<Milliseconds> deadline) {
  page_in();
  write({}, overwrite(epoch(), context_.clock.tick(), value, deadline));
}

void Key::erase() {
  page_in();
  write({}, deletion_at(context_.clock.tick()));
}

void Key::evict() {
  page_in();
  write({}, register_delta(epoch(), stored_.latest_stamp(), std::nullopt));
}

std::uint64_t Key::reset() {
  page_in();
  write({}, state_of(epoch()).reset());
  return epoch();
}

void Key::put(Place place, std::string_view value) { put(place, value, begin_write()); }

Stamp Key::begin_write() {
  before_write();
  return context_.clock.tick();
}

void Key::put(Place place, std::string_view value, const Stamp& stamp) {
  State delta = register_delta(epoch(), stamp, value);
  write_under_deadline(place, delta);
}

// With no peers, what `SET` wrote will do too. A folded value will not, since a replay lacks it.
// Nor will one from before a change of homes, which another member may have dropped.
bool Key::can_splice() const {
  const Cell& cell = own().cell;
  return context_.level > Level::one && cell.base.stamp().writer == context_.clock.replica() &&
         (cell.is_draft ||
          (context_.is_alone && own().deadline.written.stamp() == cell.base.stamp())) &&
         cell.base.stamp().time > contents_.routes_time && cell.slots.empty() && !has_overlays() &&
         cell.base.value().value_or("").size() >= kDraftBytesPerCell * contents_.slice;
}

void Key::splice(std::size_t offset, std::string_view bytes) {
  const Stamp stamp = begin_write();
  const Splice splice{own().cell.base.stamp().time, offset};
  if (can_splice()) {
    put({Kind::splice, splice.name()}, bytes, stamp);
    return;
  }
  std::string value;
  value.reserve(std::max(text_size(), offset + bytes.size()));
  splice.apply_to(value.append(text().view()), bytes);
  State delta = register_delta(epoch(), stamp, value);
  Assembler::inside(delta).cell.is_draft =
      context_.level > Level::one && value.size() >= kDraftBytesPerCell * contents_.slice;
  write_under_deadline({}, delta);
}

// Patches lie under slots and sketches, so a string that has those is written whole.
void Key::set_bits(std::span<const BitPatch> bits) {
  const Stamp stamp = begin_write();
  if (own().cell.slots.empty() && of_kind(collections(), Kind::sketch) == nullptr) {
    for (const BitPatch& bit : bits) put({Kind::bit, bit.name()}, bit.value(), stamp);
    return;
  }
  std::string value(text().view());
  for (const BitPatch& bit : bits) {
    value.resize(std::max(value.size(), bit.byte() + 1));
    bit.apply_to(value[bit.byte()]);
  }
  put({}, value, stamp);
}

void Key::remove(Place place) {
  before_removal();
  write_removal(place);
}

void Key::add(Place place, const Amount& amount) {
  before_write();
  State delta = state_of(epoch());
  Slot& slot = Assembler::inside(delta).cell.slots.emplace_back();
  const auto go_on_from = [&](const Cell& cell) {
    const Slot* ours = cell.slot_of(context_.clock.replica());
    slot = ours == nullptr ? Slot{.born = context_.clock.tick()} : *ours;
  };
  if (place.is_own()) {
    go_on_from(own().cell);
  } else {
    go_on_from(cell(place));
  }
  ++slot.version;
  slot.total = slot.total + amount;
  write_under_deadline(place, delta);
}

void Key::count_to(Place place, std::string_view value) {
  const std::optional<Amount> from = cell(place).sum(place.kind);
  const std::optional<Amount> to = amount_of(place.kind, value);
  if (from && to && !has_overlays()) {
    add(place, *to - *from);
  } else {
    put(place, value);
  }
}

void Key::set_deadline(std::optional<Milliseconds> deadline) {
  before_write();
  write_deadline({Assembler::lww(context_.clock.tick(), deadline)});
}

void Key::prefetch(Place element) const {
  const Collection* collection = of_kind(stored_.collections(), element.kind);
  if (const SplitTable* table = collection == nullptr ? nullptr : collection->table())
    table->prefetch_place(table->hash(element.element));
}

void Key::write_expiry() {
  page_in();
  if (!expired_) return;
  write({}, deletion_at(stored_.own().deadline.expiry_stamp()));
  apply_expiry();
}

void Key::forget(Place place, const State& tombstone) {
  if (place.is_own() && pager_.finish_return(stored_.db(), stored_.name())) reload();
  const auto& deadline = tombstone.state().deadline;
  if (!deadline.value()) {
    stored_.forget(place, tombstone);
    return;
  }
  if (!stored_.still_has(place, tombstone)) return;
  // Whoever still held the deadline would apply it to the key's next life. Clearing it buries the
  // key again.
  if (contents_.routes.is_local(stored_.db(), name())) {
    write_deadline(deadline.clearing());
  } else {
    contents_.awaiting_home.bury(stored_.db(), name(), place, tombstone);
  }
}

void Key::note_expiry() {
  if (!expired_ || !stored_.is_live() || exists()) return;
  ++contents_.expired_keys;
  contents_.events.tell(kExpired, stored_.db(), stored_.name());
}

void Key::write(Place place, const State& delta) {
  if (expired_) note_expiry();
  batch_.add(stored_.db(), stored_.name(), place, delta);
  stored_.merge(place, delta);
  expired_.reset();
}

void Key::write_removal(Place place) {
  const Stamp stamp =
      place.kind == Kind::list ? list_cells::stamp_of(place.element) : context_.clock.tick();
  const State delta = register_delta(epoch(), stamp, std::nullopt);
  if (!context_.is_alone || !traits_of(place.kind).is_ordered) {
    write(place, delta);
    return;
  }
  // Nobody is there to send an older write, and a queue would otherwise spend half its time on
  // that.
  batch_.add(stored_.db(), stored_.name(), place, delta);
  stored_.erase(place);
}

void Key::before_write() {
  before_removal();
  if (!stored_.has_content() && own().deadline.value())
    write_deadline(own().deadline.ending_life(context_.clock.tick(), context_.level));
}

void Key::before_removal() {
  page_in();
  while (expired_) {
    write_expiry();
    stored_.extend_remnant(SIZE_MAX);
  }
  if (stored_.has_content()) remove_hidden();
}

// Otherwise it would show once what hides it was gone.
void Key::remove_hidden() {
  const Collection* hidden = first_with_elements(collections());
  if (hidden != nullptr && !own().cell.exists()) hidden = first_with_elements(hidden->next.get());
  std::vector<std::pair<Kind, std::string>> places;
  for (; hidden != nullptr; hidden = first_with_elements(hidden->next.get())) {
    if (is_overlay(hidden->kind())) continue;
    const auto add_place = [&](std::string_view name, const Cell& cell) {
      if (cell.exists()) places.emplace_back(hidden->kind(), name);
    };
    for (CellCursor cursor; hidden->scan_cells(cursor, SIZE_MAX, context_.writers, add_place);)
      continue;
  }
  for (const auto& [kind, name] : places) write_removal({kind, name});
}

void Key::write_under_deadline(Place place, State& delta) {
  const std::optional<Milliseconds> deadline = own().deadline.value();
  if (deadline && context_.level > Level::one) {
    const Stamp& stamp = delta.state().cell.latest_stamp();
    if (stamp > own().deadline.stamp())
      Assembler::inside(delta).deadline.carried = {stamp, deadline};
  }
  write(place, delta);
  // A clock that is ahead stamps writes past the deadline, and they would outlive the expiry.
  if (deadline && std::cmp_greater_equal(context_.clock.time() / kTicksPerMillisecond, *deadline))
    write_deadline({Assembler::lww(context_.clock.tick(), deadline)});
}

}  // namespace joinery::keyspace
