#include "keyspace/types/stream_cells.hpp"

namespace joinery::keyspace::stream_cells {
namespace {

constexpr std::size_t kIdBytes = 16;

std::string numbers(std::initializer_list<std::uint64_t> all) {
  std::string bytes;
  for (const std::uint64_t number : all) append_varint(bytes, number);
  return bytes;
}

StreamId take_id(ByteReader& in) { return {.milliseconds = in.varint(), .sequence = in.varint()}; }

void validate_name(Part part, ByteReader rest) {
  if (part != Part::entry && part != Part::deleted && part != Part::summary) rest.sized();
  if ((part == Part::entry || part == Part::pending) && rest.rest().size() != kIdBytes)
    ByteReader::refuse("a stream's id is invalid");
}

}  // namespace

std::string prefix_of(Part part) { return {static_cast<char>(part)}; }

std::string prefix_of(Part part, std::string_view group) {
  std::string prefix = prefix_of(part);
  append_sized(prefix, group);
  return prefix;
}

std::string with_id(std::string prefix, StreamId id) {
  prefix.reserve(prefix.size() + kIdBytes);
  append_sortable(prefix, id.milliseconds);
  append_sortable(prefix, id.sequence);
  return prefix;
}

StreamId id_in(std::string_view name) {
  ByteReader in(name.substr(name.size() - kIdBytes));
  return {.milliseconds = in.sortable<std::uint64_t>(), .sequence = in.sortable<std::uint64_t>()};
}

std::string Summary::bytes() const {
  return numbers({last.milliseconds, last.sequence, last_deleted.milliseconds,
                  last_deleted.sequence, added_offset});
}

Summary Summary::read(std::string_view value) {
  ByteReader in(value);
  return {.last = take_id(in), .last_deleted = take_id(in), .added_offset = in.varint()};
}

std::string Progress::bytes() const {
  return numbers({id.milliseconds, id.sequence, entries_read ? *entries_read + 1 : 0});
}

Progress Progress::read(std::string_view value) {
  ByteReader in(value);
  Progress progress{.id = take_id(in)};
  if (const std::uint64_t number = in.varint(); number != 0) progress.entries_read = number - 1;
  return progress;
}

std::string Pending::bytes() const {
  return numbers({static_cast<std::uint64_t>(delivered_at), deliveries}).append(consumer);
}

Pending Pending::read(std::string_view value) {
  ByteReader in(value);
  const auto delivered_at = static_cast<Milliseconds>(in.varint());
  const std::uint64_t deliveries = in.varint();
  if (delivered_at < 0) ByteReader::refuse("a delivery is before 1970");
  return {in.rest(), delivered_at, deliveries};
}

std::string number_bytes(std::uint64_t number) { return numbers({number}); }

std::string Fields::bytes(std::span<const std::string_view> words) {
  std::size_t size = 0;
  for (const std::string_view word : words) size += word.size() + 4;
  std::string bytes;
  bytes.reserve(size);
  append_varint(bytes, words.size() / 2);
  for (const std::size_t first : {0U, 1U}) {
    for (std::size_t at = first; at < words.size(); at += 2) append_sized(bytes, words[at]);
  }
  return bytes;
}

Fields Fields::read(std::string_view value) {
  ByteReader in(value);
  for (std::uint64_t left = in.varint(); left > 0; --left) in.sized();
  const std::string_view values = in.rest();
  return {value.substr(0, value.size() - values.size()), values};
}

void validate(std::string_view name, std::optional<std::string_view> value) {
  ByteReader rest(name);
  const auto part = static_cast<Part>(rest.byte());
  validate_name(part, rest);
  if (!value) return;
  switch (part) {
    case Part::cursor:
    case Part::group:
    case Part::restart:
      Progress::read(*value);
      return;
    case Part::deleted:
    case Part::consumer:
      read_number(*value);
      return;
    case Part::pending:
      Pending::read(*value);
      return;
    case Part::summary:
      Summary::read(*value);
      return;
    case Part::entry:
      Fields::read(*value).for_each_word([](std::string_view) {});
      return;
  }
  ByteReader::refuse("a stream has an unknown part");
}

}  // namespace joinery::keyspace::stream_cells
