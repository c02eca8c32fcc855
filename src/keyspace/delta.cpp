#include "keyspace/delta.hpp"

#include "keyspace/edits/bit_patches.hpp"
#include "keyspace/edits/splice.hpp"
#include "keyspace/types/list_cells.hpp"
#include "keyspace/types/sketch.hpp"
#include "keyspace/types/stream_cells.hpp"

#include <algorithm>

namespace joinery::keyspace {
namespace {

// A delta's first byte, from the top: these two bits, two for the kind and four for the database.
// If a kind follows, the database has those six.
constexpr unsigned kKindFollows = 0x80;
constexpr unsigned kSameKey = 0x40;
constexpr unsigned kKindShift = 4;
constexpr std::size_t kKeptCapacity = std::size_t{1} << 20U;

void require(bool holds, const char* cause) {
  if (!holds) ByteReader::refuse(cause);
}

template <class T>
void validate(const LwwRegister<T>& written) {
  require(written.stamp().time != 0 || written == LwwRegister<T>(), "a write has time 0");
}

void validate(Place place, const Cell& cell) {
  const auto [kind, name] = place;
  const std::optional<std::string_view>& value = cell.base.value();
  switch (kind) {
    case Kind::zset:
      require(!value || !std::isnan(ScoreBytes::read(*value)), "a score is not a number");
      break;
    case Kind::list:
      if (value) list_cells::element_in(*value);
      require(list_cells::stamp_of(name) == cell.base.stamp(), "a position has another stamp");
      break;
    case Kind::stream:
      stream_cells::validate(name, value);
      break;
    case Kind::bit:
      require(name.size() == sizeof(BitPatch::offset) && value, "a bit's patch is invalid");
      break;
    case Kind::sketch:
      require(value && sketch::is_value(*value), "a sketch is invalid");
      break;
    case Kind::splice:
      require(value && Splice::named(name).offset <= Splice::kMaxEnd - value->size() &&
                  Splice::named(name).base_time < cell.base.stamp().time,
              "a splice is invalid");
      break;
    default:
      break;
  }
}

void validate(const Delta& delta) {
  const auto& [cell, deadline] = delta.state.state();
  validate(cell.base);
  validate(deadline.written);
  require(deadline.written.value().value_or(0) >= 0 && deadline.carried.value.value_or(0) >= 0,
          "a deadline is before 1970");
  require(deadline.carried.stamp.time != 0 || deadline.carried == Deadline::Carried(),
          "a write has time 0");
  require(!deadline.is_deleted || (deadline.written.stamp().time != 0 && !deadline.written.value()),
          "a deletion has a deadline");
  require(delta.place.is_own() || deadline.written.stamp().time == 0, "a member has a deadline");
  require(traits_of(delta.place.kind).has_slots || cell.slots.empty(), "a cell cannot have slots");
  require(!cell.is_draft || (delta.place.is_own() && cell.base.value()), "a draft is not a string");
  for (const Slot& slot : cell.slots) require(slot.born.time != 0, "a slot has time 0");
  validate(delta.place, cell);
}

}  // namespace

void DeltaWriter::add(Db db, std::string_view key, Place place, const State& state) {
  const bool is_same_key = !place.is_own() && key.size() == key_size_ &&
                           key == std::string_view(body_).substr(key_at_, key_size_);
  const unsigned code = traits_of(place.kind).code;
  const bool is_short = code < kFirstLevelTwoCode && db < kClientDatabases;
  body_ += static_cast<char>(db | (is_short ? code << kKindShift : kKindFollows) |
                             (is_same_key ? kSameKey : 0));
  if (!is_short) body_ += static_cast<char>(code);
  if (!is_same_key) {
    append_sized(body_, key);
    key_size_ = key.size();
    key_at_ = body_.size() - key_size_;
  }
  if (!place.is_own()) append_sized(body_, place.element);
  const Packed packed(state, writers_, times_);
  body_.append(packed.head()).append(packed.value()).append(packed.tail());
}

// After the first, each of them says "the same time as before, and writer 0".
void DeltaWriter::add_deletions(std::string_view deletions, const Stamp& stamp, Level level) {
  for (DeltaReader reader(deletions); !reader.done();) {
    const Delta listed = reader.next();
    add(listed.db, listed.key, {}, deletion(listed.state.number(), stamp, level));
    if (!begins_with_another_than(stamp.writer)) body_ += reader.rest();
  }
  key_size_ = SIZE_MAX;
}

std::string DeltaWriter::take(std::string head) {
  append_varint(head, writers_.names().size());
  for (const ReplicaId& writer : writers_.names()) append_sized(head, writer.name());

  std::string body = std::exchange(*this, {}).body_;
  if (body.capacity() > kKeptCapacity) return std::move(body.insert(0, head));
  head += body;
  body_ = std::move(body.erase());
  return head;
}

DeltaReader::DeltaReader(std::string_view bytes) : in_(bytes) {
  const std::uint64_t count = in_.varint();
  for (std::uint64_t number = 0; number < count; ++number) {
    require(writers_.number_of(in_.sized()) == number, "a writer is listed twice");
  }
}

Delta DeltaReader::next() {
  const unsigned first = in_.byte();
  const bool is_short = (first & kKindFollows) == 0;
  const std::optional<Kind> kind =
      kind_with_code(is_short ? (first >> kKindShift) % kFirstLevelTwoCode : in_.byte());
  const auto db = static_cast<Db>(first % (is_short ? kClientDatabases : kSameKey));
  require(kind && db < kDatabases, "a delta is of an unknown kind");
  if ((first & kSameKey) == 0) key_ = in_.sized();
  Place place{.kind = *kind};
  if (!place.is_own()) place.element = in_.sized();
  Delta delta{.db = db, .key = key_, .place = place, .state = unpack(in_, writers_, times_)};
  validate(delta);
  return delta;
}

std::uint64_t latest_time_in(std::string_view deltas) {
  std::uint64_t latest = 0;
  for (DeltaReader reader(deltas); !reader.done();)
    latest = std::max(latest, reader.next().latest_time());
  return latest;
}

}  // namespace joinery::keyspace
