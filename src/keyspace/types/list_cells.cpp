#include "keyspace/types/list_cells.hpp"

#include "keyspace/bytes.hpp"

#include <array>

namespace joinery::keyspace::list_cells {
namespace {

// A step to the right begins with its time, whose top bit is set. One to the left is the same with
// every bit inverted. The end mark sorts between the two.
constexpr std::uint64_t kRightward = std::uint64_t{1} << 63U;
constexpr char kEndMark = '\x80';
constexpr std::uint8_t kLongIndex = 0xFF;

Side side_of(std::string_view step) {
  return static_cast<std::uint8_t>(step[0]) < 0x80 ? Side::left : Side::right;
}

std::string extended(std::string_view path, Side side, const Stamp& stamp, std::uint32_t index) {
  std::string position;
  position.reserve(path.size() + stamp.writer.name().size() + 15);
  append_sortable(position.append(path), stamp.time | kRightward);
  position.append(stamp.writer.name()) += '\0';
  position += static_cast<char>(std::min<std::uint32_t>(index, kLongIndex));
  if (index >= kLongIndex) append_sortable(position, index);
  for (std::size_t at = path.size(); side == Side::left && at < position.size(); ++at)
    position[at] = static_cast<char>(~position[at]);
  position += kEndMark;
  return position;
}

std::string_view take_step(ByteReader& in) {
  const char* const start = in.position();
  const unsigned inverted = side_of(in.take(sizeof(std::uint64_t))) == Side::left ? 0xFF : 0;
  while ((in.byte() ^ inverted) != 0) continue;
  if ((in.byte() ^ inverted) == kLongIndex) in.take(sizeof(std::uint32_t));
  return {start, in.position()};
}

ByteReader path_of(std::string_view position) {
  if (position.size() < 2 || position.back() != kEndMark)
    ByteReader::refuse("a position is invalid");
  return ByteReader(position.substr(0, position.size() - 1));
}

}  // namespace

std::string pushed_position(Side side, const Stamp& stamp, std::uint32_t index) {
  return extended("", side, stamp, index);
}

// A new step to the right of a path comes after all that is under it, and one to the left before.
// So no path above the neighbours' last common one can do.
std::string position_between(std::string_view before, std::string_view after, const Stamp& stamp) {
  const auto common =
      static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  std::string shortest;
  for (const auto& [neighbour, side] :
       {std::pair(before, Side::right), std::pair(after, Side::left)}) {
    for (ByteReader in = path_of(neighbour); !in.done();) {
      const std::string_view path(neighbour.begin(), take_step(in).end());
      if (!in.done() && path.size() < common) continue;
      std::string position = extended(path, side, stamp, 0);
      if (position <= before || position >= after) continue;
      if (shortest.empty() || position.size() < shortest.size()) shortest = std::move(position);
      break;
    }
  }
  return shortest;
}

Stamp stamp_of(std::string_view position) {
  std::string_view last;
  for (ByteReader in = path_of(position); !in.done();) last = take_step(in);
  const bool is_inverted = side_of(last) == Side::left;
  const auto bits = ByteReader(last).sortable<std::uint64_t>();
  last.remove_prefix(sizeof(bits));
  std::string writer(last.substr(0, last.find(is_inverted ? '\xFF' : '\0')));
  for (char& c : writer) c = is_inverted ? static_cast<char>(~c) : c;
  return {(is_inverted ? ~bits : bits) & ~kRightward, writer};
}

// One number has the first step's side, and its distance from the time. The end mark is left off.
std::string abbreviated(std::string_view position, std::uint64_t time) {
  if (position.size() <= sizeof(time)) return "";
  ByteReader in = path_of(position);
  const bool is_left = side_of(position) == Side::left;
  const auto bits = in.sortable<std::uint64_t>();
  const Int128 distance = Int128{(is_left ? ~bits : bits) & ~kRightward} - time;
  std::array<char, kMaxVarint> number{};
  char* const end = put_varint(number.data(), (2 * zigzag(distance)) + (is_left ? 1 : 0));
  return std::move(std::string(number.data(), end).append(in.rest()));
}

std::string expanded(std::string_view abbreviation, std::uint64_t time) {
  ByteReader in(abbreviation);
  const auto number = in.varint<Uint128>();
  const std::uint64_t bits = (time + static_cast<std::uint64_t>(unzigzag(number / 2))) | kRightward;
  std::string position;
  append_sortable(position, number % 2 == 1 ? ~bits : bits);
  position.append(in.rest()) += kEndMark;
  return position;
}

std::optional<Side> pushed_side(std::string_view position) {
  ByteReader in = path_of(position);
  const Side side = side_of(take_step(in));
  return in.done() ? std::optional(side) : std::nullopt;
}

std::string first_value(std::string_view element) {
  std::string value;
  value.reserve(1 + element.size());
  return std::move(value.append(1, '\0').append(element));
}

// No clock observes a version, so one that is ahead has to be passed here.
std::string later_value(std::string_view element, std::string_view old_value, const Stamp& stamp) {
  const std::uint64_t old_time =
      is_first(old_value) ? 0 : ByteReader(old_value.substr(1)).sortable<std::uint64_t>();
  std::string value(1, '\1');
  append_sortable(value, std::max(stamp.time, old_time + 1));
  return std::move(value.append(stamp.writer.name()).append(1, '\0').append(element));
}

std::string_view element_in(std::string_view value) {
  if (is_first(value)) return value.substr(1);
  ByteReader in(value);
  in.take(1 + sizeof(std::uint64_t));
  while (in.byte() != 0) continue;
  return in.rest();
}

}  // namespace joinery::keyspace::list_cells
