#pragma once

// Entries and messages as bytes. A struct is its members in order, so their declarations are the
// format: docs/contributing/formats.md has the rules, and golden files hold them to it. A struct
// that has been released never changes. What a later level adds to it is a tagged field: see
// `take_level`.

#include "keyspace/bytes.hpp"
#include "keyspace/invariant.hpp"
#include "keyspace/level.hpp"

#include <joinery/replica_id.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>

#include <optional>
#include <variant>

namespace joinery::replication {

/// All the bytes that are left, with no length before them.
struct Rest {
  std::string_view bytes;
};

namespace wire {

template <class T, template <class...> class Template>
concept Is = boost::mp11::mp_similar<T, Template<int, int>>::value;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::string_view>;

/// No longer list is written.
inline constexpr std::uint64_t kMaxElements = 65'536;

/// No longer list of these is read, unless this is specialised.
template <class Element>
inline constexpr std::uint64_t kMaxElementsRead = kMaxElements;

inline constexpr std::uint64_t kEndOfFields = 0;

template <class T>
void put(std::string& out, const T& value) {
  if constexpr (std::same_as<T, Rest>) {
    out += value.bytes;
  } else if constexpr (std::same_as<T, keyspace::Level>) {
    put(out, number_of(value));
    if (value != keyspace::Level::one) put(out, kEndOfFields);
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    keyspace::append_varint(out, static_cast<std::uint64_t>(value));
  } else if constexpr (Text<T>) {
    keyspace::append_sized(out, value);
  } else if constexpr (std::same_as<T, ReplicaId>) {
    put(out, value.name());
  } else if constexpr (Optional<T>) {
    put(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (Is<T, std::variant>) {
    put(out, value.index());
    std::visit([&](const auto& held) { put(out, held); }, value);
  } else if constexpr (Is<T, std::pair>) {
    put(out, value.first);
    put(out, value.second);
  } else if constexpr (std::ranges::range<T>) {
    invariant(value.size() <= kMaxElements, "no list is written that is too long to read");
    put(out, value.size());
    for (const auto& element : value) put(out, element);
  } else {
    boost::pfr::for_each_field(value, [&](const auto& member) { put(out, member); });
  }
}

template <class T>
T take(keyspace::ByteReader& in);

/// A record begins with its level. Above level 1, fields follow that: each is a tag and a string,
/// and a reader skips those that it does not know.
inline keyspace::Level take_level(keyspace::ByteReader& in) {
  const std::uint64_t number = in.varint();
  if (number == 0 || number > number_of(keyspace::kTopLevel))
    keyspace::ByteReader::refuse("it is of another version; upgrade the older member");
  while (number > 1 && in.varint() != kEndOfFields) in.sized();
  return static_cast<keyspace::Level>(number);
}

/// Empty if the record has none with that tag.
inline std::string_view field_of(std::string_view record, std::uint64_t tag) {
  keyspace::ByteReader in(record);
  if (in.varint() == number_of(keyspace::Level::one)) return {};
  for (std::uint64_t found = in.varint(); found != kEndOfFields; found = in.varint()) {
    if (const std::string_view field = in.sized(); found == tag) return field;
  }
  return {};
}

template <class Variant>
Variant take_variant(keyspace::ByteReader& in) {
  const std::uint64_t index = in.varint();
  if (index >= std::variant_size_v<Variant>) keyspace::ByteReader::refuse("its kind is unknown");
  return boost::mp11::mp_with_index<std::variant_size_v<Variant>>(
      index, [&](auto at) { return Variant(take<std::variant_alternative_t<at, Variant>>(in)); });
}

// The elements of a map or a set must be in order, which also keeps the inserts quick.
template <class Range>
Range take_elements(keyspace::ByteReader& in) {
  Range all;
  std::uint64_t left = in.varint();
  if (left > kMaxElementsRead<typename Range::value_type>)
    keyspace::ByteReader::refuse("a list is too long");
  for (; left > 0; --left) {
    const auto added = all.insert(all.end(), take<typename Range::value_type>(in));
    if (std::next(added) != all.end()) keyspace::ByteReader::refuse("a list is out of order");
  }
  return all;
}

template <class T>
T take(keyspace::ByteReader& in) {
  if constexpr (std::same_as<T, Rest>) {
    return {in.rest()};
  } else if constexpr (std::same_as<T, keyspace::Level>) {
    return take_level(in);
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    return static_cast<T>(in.varint());
  } else if constexpr (Text<T> || std::same_as<T, ReplicaId>) {
    return T(in.sized());
  } else if constexpr (Optional<T>) {
    return take<bool>(in) ? T(take<typename T::value_type>(in)) : std::nullopt;
  } else if constexpr (Is<T, std::variant>) {
    return take_variant<T>(in);
  } else if constexpr (Is<T, std::pair>) {
    return {take<std::remove_const_t<typename T::first_type>>(in),
            take<typename T::second_type>(in)};
  } else if constexpr (std::ranges::range<T>) {
    return take_elements<T>(in);
  } else {
    T value{};
    boost::pfr::for_each_field(value,
                               [&]<class Member>(Member& member) { member = take<Member>(in); });
    return value;
  }
}

template <class... Parts>
std::string bytes_of(const Parts&... parts) {
  std::string out;
  (put(out, parts), ...);
  return out;
}

/// Takes all that is left. The result borrows from the bytes. Throws `DecodeError`.
template <class T>
T take_whole(keyspace::ByteReader& in) {
  T value = take<T>(in);
  if (!in.done()) keyspace::ByteReader::refuse("there are bytes after its end");
  return value;
}

}  // namespace wire
}  // namespace joinery::replication
