#include "keyspace/key.hpp"

namespace joinery::keyspace {

using detail::Assembler;

Key::Key(Contents& contents, OpenBatch& batch, Pager& pager, Milliseconds now, Db db,
         std::string_view name)
    : context_(contents.context),
      batch_(batch),
      pager_(pager),
      now_(now),
      stored_(contents, db, name) {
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
  return shown == nullptr ? std::nullopt : std::optional(shown->kind());
}

Cell Key::cell(Place place) const {
  if (place.is_own()) return own().cell;
  const Collection* collection = of_kind(collections(), place.kind);
  const Record record = collection == nullptr ? Record() : collection->find(place.element);
  return record ? Element(record, context_.writers).cell() : Cell();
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
  write({},
        state_of(epoch(), {.base = Assembler::lww<std::string_view>(stored_.latest_stamp(), {})}));
}

std::uint64_t Key::reset() {
  page_in();
  write({}, state_of(epoch()).reset());
  return epoch();
}

void Key::put(Place place, std::string_view value) {
  before_write();
  State delta = state_of(epoch());
  Assembler::inside(delta).cell.base = Assembler::lww(context_.clock.tick(), std::optional(value));
  write_under_deadline(place, delta);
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
  if (from && to) {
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
  } else if (stored_.still_has(place, tombstone)) {
    // Whoever still held the deadline would apply it to the key's next life. Clearing it
    // buries the key again.
    write_deadline(deadline.clearing());
  }
}

void Key::write(Place place, const State& delta) {
  batch_.add(stored_.db(), stored_.name(), place, delta);
  stored_.merge(place, delta);
  expired_.reset();
}

void Key::write_removal(Place place) {
  State delta = state_of(epoch());
  Assembler::inside(delta).cell.base = Assembler::lww<std::string_view>(context_.clock.tick(), {});
  write(place, delta);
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
  for (; hidden != nullptr; hidden = first_with_elements(hidden->next.get())) {
    std::vector<std::string> names;
    elements(hidden->kind()).for_each([&](Element element) { names.emplace_back(element.name()); });
    for (const std::string& name : names) write_removal({hidden->kind(), name});
  }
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
