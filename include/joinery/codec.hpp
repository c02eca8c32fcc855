#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace joinery {

/// The bytes are not an encoding of the type asked for.
class DecodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// For the types to which a program may already have given a `Codec`, which then takes its place.
template <class T>
struct DefaultCodec {};

}  // namespace detail

/// Turns an element, key or value into bytes and back. Strings, integers, `bool`, `float`, `double`
/// and enums have one. For a type of your own, or to replace that of `float` or an enum:
///
///     template <>
///     struct joinery::Codec<Item> {
///       static std::string encode(const Item& item);
///       static Item decode(std::string_view bytes);  // Throws DecodeError for bad bytes.
///     };
///
/// Equal values must give equal bytes.
template <class T>
struct Codec : detail::DefaultCodec<T> {};

namespace detail {

std::string encode_varint(std::uint64_t number);
std::uint64_t decode_varint(std::string_view bytes);

/// The bytes of IEEE 754, least significant first.
template <std::floating_point T>
struct FloatCodec {
  static std::string encode(T number) {
    if (number == 0) number = 0;  // -0.0 equals 0.0, so it must encode alike.
    return {reinterpret_cast<const char*>(&number), sizeof(number)};
  }
  static T decode(std::string_view bytes) {
    T number = 0;
    if (bytes.size() != sizeof(number)) {
      throw DecodeError(sizeof(number) == 8 ? "a double is not 8 bytes long"
                                            : "a float is not 4 bytes long");
    }
    bytes.copy(reinterpret_cast<char*>(&number), sizeof(number));
    return number;
  }
};

template <>
struct DefaultCodec<float> : FloatCodec<float> {};

/// As its underlying integer. A value that the enum does not name is kept, since a later version of
/// the program may name it.
template <class T>
  requires std::is_enum_v<T>
struct DefaultCodec<T> {
  using Integer = std::underlying_type_t<T>;
  static std::string encode(T value) { return Codec<Integer>::encode(static_cast<Integer>(value)); }
  static T decode(std::string_view bytes) { return static_cast<T>(Codec<Integer>::decode(bytes)); }
};

}  // namespace detail

/// The bytes themselves.
template <>
struct Codec<std::string> {
  static std::string encode(const std::string& text) { return text; }
  static std::string decode(std::string_view bytes) { return std::string(bytes); }
};

/// A varint. This covers `bool`.
template <std::unsigned_integral T>
struct Codec<T> {
  static std::string encode(T number) { return detail::encode_varint(number); }
  static T decode(std::string_view bytes) {
    const std::uint64_t number = detail::decode_varint(bytes);
    if (static_cast<T>(number) != number) throw DecodeError("an integer is too large for its type");
    return static_cast<T>(number);
  }
};

/// A zigzag varint, as protobuf's `sint64`.
template <std::signed_integral T>
struct Codec<T> {
  static std::string encode(T number) {
    const std::uint64_t doubled = static_cast<std::uint64_t>(number) * 2;
    return detail::encode_varint(number < 0 ? ~doubled : doubled);
  }
  static T decode(std::string_view bytes) {
    const std::uint64_t zigzag = detail::decode_varint(bytes);
    const auto number = static_cast<std::int64_t>(zigzag % 2 == 0 ? zigzag / 2 : ~(zigzag / 2));
    if (static_cast<T>(number) != number) throw DecodeError("an integer is too large for its type");
    return static_cast<T>(number);
  }
};

/// As an `unsigned char`, since a `char` is signed on some machines and not on others.
template <>
struct Codec<char> {
  static std::string encode(char c) {
    return Codec<unsigned char>::encode(static_cast<unsigned char>(c));
  }
  static char decode(std::string_view bytes) {
    return static_cast<char>(Codec<unsigned char>::decode(bytes));
  }
};

/// Its sign differs too, and so does its size. Use `char32_t`.
template <>
struct Codec<wchar_t>;

template <>
struct Codec<double> : detail::FloatCodec<double> {};

namespace detail {

// A missing Codec gives one short error in these two, and none from the code that calls them.

template <class T>
std::string to_bytes(const T& value) {
  constexpr bool kHasCodec = requires { Codec<T>::encode(value); };
  static_assert(kHasCodec,
                "This type cannot be encoded. Specialise joinery::Codec for it; or for a struct of "
                "replicated members, use JOINERY_RECORD and joinery::Record.");
  if constexpr (kHasCodec) return Codec<T>::encode(value);
  std::terminate();
}

template <class T>
T from_bytes(std::string_view bytes) {
  constexpr bool kHasCodec = requires { Codec<T>::decode(bytes); };
  static_assert(kHasCodec, "This type cannot be decoded. Specialise joinery::Codec for it.");
  if constexpr (kHasCodec) return Codec<T>::decode(bytes);
  std::terminate();
}

}  // namespace detail
}  // namespace joinery
