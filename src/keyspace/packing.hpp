#pragma once

// A state as bytes, in memory and on disk. The two differ only in how a stamp's time is written,
// which is the job of `Times`. docs/contributing/formats.md has the layout.

#include "keyspace/assembler.hpp"
#include "keyspace/cell.hpp"
#include "keyspace/level.hpp"
#include "keyspace/writers.hpp"

namespace joinery::keyspace {

/// The first byte says which parts follow. What a state lacks costs nothing.
struct Has {
  static constexpr unsigned kValue = 1;
  static constexpr unsigned kStamp = 2;
  static constexpr unsigned kSlots = 4;
  static constexpr unsigned kDeadlineStamp = 8;
  static constexpr unsigned kDeadline = 16;
  static constexpr unsigned kEpoch = 32;
  static constexpr unsigned kSharedStamp = 64;  ///< The deadline has the register's.
  static constexpr unsigned kMore = 128;        ///< From level 2: a `HasMore` follows the rest.
};

struct HasMore {
  static constexpr unsigned kDeleted = 1;
  static constexpr unsigned kCarriedStamp = 2;
  static constexpr unsigned kCarried = 4;
  static constexpr unsigned kDraft = 8;
  static constexpr unsigned kAll = 15;

  static unsigned of(const TimedCell& own) {
    const Deadline& deadline = own.deadline;
    return (own.cell.is_draft ? kDraft : 0) | (deadline.is_deleted ? kDeleted : 0) |
           (deadline.carried.stamp.time != 0 ? kCarriedStamp : 0) |
           (deadline.carried.value ? kCarried : 0);
  }
};

/// Writes each time as its distance from the one before, which is mostly one byte.
struct RelativeTimes {
  char* put(char* out, std::uint64_t time) {
    const auto step = static_cast<std::int64_t>(time - std::exchange(last, time));
    return put_varint(out, static_cast<std::uint64_t>(zigzag(step)));
  }
  std::uint64_t take(ByteReader& in) {
    return last += static_cast<std::uint64_t>(unzigzag(in.varint()));
  }

  std::uint64_t last = 0;
};

/// A state in three runs of bytes. The value, which may be large, is not copied.
class Packed {
 public:
  template <class Times>
  Packed(const State& state, Writers& writers, Times& times);

  [[nodiscard]] std::string_view head() const { return {head_.data(), head_size_}; }
  [[nodiscard]] std::string_view value() const { return value_; }
  [[nodiscard]] std::string_view tail() const { return {tail_.data(), tail_size_}; }
  [[nodiscard]] std::size_t size() const { return head_size_ + value_.size() + tail_size_; }

  /// Makes the head say that the value has this size.
  void declare_size(std::size_t size) {
    head_size_ = static_cast<std::size_t>(put_varint(&head_[1], size) - head_.data());
  }

 private:
  std::array<char, 1 + kMaxVarint> head_{};
  std::size_t head_size_ = 1;
  std::string_view value_ = "";  // NOLINT(*-redundant-string-init): memmove takes no null
  boost::container::small_vector<char, 20 * kMaxVarint> tail_;
  std::size_t tail_size_ = 0;
};

template <class Times>
Packed::Packed(const State& state, Writers& writers, Times& times)
    : tail_((10 + 5 * state.state().cell.slots.size()) * kMaxVarint,
            boost::container::default_init) {
  const Cell& cell = state.state().cell;
  const auto& [deadline, is_deleted, carried] = state.state().deadline;
  unsigned parts = 0;
  char* out = tail_.data();
  const auto has = [&](unsigned part, bool is_there) {
    if (is_there) parts |= part;
    return is_there;
  };
  const auto put_stamp = [&](const Stamp& stamp) {
    out = put_varint(times.put(out, stamp.time), writers.number_of(stamp.writer));
  };

  if (const auto& value = cell.base.value()) {
    parts |= Has::kValue;
    if (!value->empty()) value_ = *value;
    declare_size(value_.size());
  }
  if (has(Has::kStamp, cell.base.stamp().time != 0)) put_stamp(cell.base.stamp());
  if (has(Has::kSlots, !cell.slots.empty())) out = put_varint(out, cell.slots.size());
  for (const auto& [born, version, total] : cell.slots) {
    put_stamp(born);
    out = put_varint(out, (version * 2) + (total.fraction == 0 ? 0 : 1));
    out = put_varint(out, zigzag(total.whole));
    if (total.fraction != 0) out = put_varint(out, zigzag(total.fraction));
  }
  if (deadline.stamp().time != 0 &&
      !has(Has::kSharedStamp, deadline.stamp() == cell.base.stamp())) {
    parts |= Has::kDeadlineStamp;
    put_stamp(deadline.stamp());
  }
  if (const auto& when = deadline.value()) {
    parts |= Has::kDeadline;
    out = put_varint(out, static_cast<std::uint64_t>(*when));
  }
  if (has(Has::kEpoch, state.number() != 0)) out = put_varint(out, state.number());
  if (has(Has::kMore, is_deleted || carried.stamp.time != 0 || cell.is_draft)) {
    *out++ = static_cast<char>(HasMore::of(state.state()));
    if (carried.stamp.time != 0) put_stamp(carried.stamp);
    if (carried.value) out = put_varint(out, static_cast<std::uint64_t>(*carried.value));
  }
  head_[0] = static_cast<char>(parts);
  tail_size_ = static_cast<std::size_t>(out - tail_.data());
}

/// The inverse. The state borrows its value from the bytes.
template <class Times>
State unpack(ByteReader& in, const auto& writers, Times& times) {
  using detail::Assembler;
  const unsigned parts = in.byte();
  const auto has = [&](unsigned part) { return (parts & part) != 0; };
  const auto stamp = [&] { return Stamp{.time = times.take(in), .writer = writers[in.varint()]}; };

  // It is filled in place: copying a register that was just made stalls the processor.
  State state;
  Cell& cell = Assembler::inside(state).cell;
  auto& [deadline, is_deleted, carried] = Assembler::inside(state).deadline;
  if (has(Has::kValue)) Assembler::value(cell.base).emplace(in.sized());
  if (has(Has::kStamp)) Assembler::stamp(cell.base) = stamp();
  for (std::uint64_t left = has(Has::kSlots) ? in.varint() : 0; left > 0; --left) {
    Slot& slot = cell.slots.emplace_back();
    slot.born = stamp();
    const std::uint64_t tagged = in.varint();
    slot.version = tagged / 2;
    slot.total.whole = unzigzag(in.varint<Uint128>());
    if (tagged % 2 == 1) slot.total.fraction = unzigzag(in.varint<Uint128>());
  }
  if (has(Has::kDeadlineStamp)) Assembler::stamp(deadline) = stamp();
  if (has(Has::kSharedStamp)) Assembler::stamp(deadline) = cell.base.stamp();
  if (has(Has::kDeadline)) Assembler::value(deadline) = static_cast<Milliseconds>(in.varint());
  if (has(Has::kEpoch)) Assembler::renumber(state, in.varint());
  if (has(Has::kMore)) {
    const std::uint64_t more = in.varint();
    if (more > HasMore::kAll) ByteReader::refuse("a cell has unknown parts");
    is_deleted = (more & HasMore::kDeleted) != 0;
    cell.is_draft = (more & HasMore::kDraft) != 0;
    if ((more & HasMore::kCarriedStamp) != 0) carried.stamp = stamp();
    if ((more & HasMore::kCarried) != 0) carried.value = static_cast<Milliseconds>(in.varint());
  }
  return state;
}

/// A state of this epoch that holds just this cell.
inline State state_of(std::uint64_t epoch, Cell cell = {}) {
  State state;
  detail::Assembler::renumber(state, epoch);
  detail::Assembler::inside(state).cell = std::move(cell);
  return state;
}

/// A state of this epoch that holds just this write to a register.
inline State register_delta(std::uint64_t epoch, const Stamp& stamp,
                            std::optional<std::string_view> value) {
  State state = state_of(epoch);
  detail::Assembler::inside(state).cell.base = detail::Assembler::lww(stamp, value);
  return state;
}

/// A state of this epoch that replaces all that a key holds.
inline State overwrite(std::uint64_t epoch, const Stamp& stamp,
                       std::optional<std::string_view> value,
                       std::optional<Milliseconds> deadline = {}) {
  State state = state_of(epoch);
  TimedCell& own = detail::Assembler::inside(state);
  own.cell.base = detail::Assembler::lww(stamp, value);
  own.deadline.written = detail::Assembler::lww(stamp, deadline);
  return state;
}

/// A state of this epoch that deletes a key, as a cluster at this level writes it.
inline State deletion(std::uint64_t epoch, const Stamp& stamp, Level level) {
  State state = overwrite(epoch, stamp, std::nullopt);
  detail::Assembler::inside(state).deadline.is_deleted = level > Level::one;
  return state;
}

/// A state of this epoch that holds just this deadline.
inline State deadline_delta(std::uint64_t epoch, Deadline deadline) {
  State state = state_of(epoch);
  detail::Assembler::inside(state).deadline = std::move(deadline);
  return state;
}

}  // namespace joinery::keyspace
