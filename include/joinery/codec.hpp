#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace joinery {

/// The bytes are not an encoding of the type asked for.
class DecodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Turns an element, key or value into bytes and back. Strings, integers, `bool` and `double` have
/// one. For a type of your own:
///
///     template <>
///     struct joinery::Codec<Item> {
///       static std::string encode(const Item& item);
///       static Item decode(std::string_view bytes);  // Throws DecodeError for bad bytes.
///     };
///
/// Equal values must give equal bytes.
template <class T>
struct Codec;

namespace detail {

std::string encode_varint(std::uint64_t number);
std::uint64_t decode_varint(std::string_view bytes);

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

/// The eight bytes of IEEE 754, least significant first.
template <>
struct Codec<double> {
  static std::string encode(double number) {
    if (number == 0) number = 0;  // -0.0 equals 0.0, so it must encode alike.
    return {reinterpret_cast<const char*>(&number), sizeof(number)};
  }
  static double decode(std::string_view bytes) {
    double number = 0;
    if (bytes.size() != sizeof(number)) throw DecodeError("a double is not 8 bytes long");
    bytes.copy(reinterpret_cast<char*>(&number), sizeof(number));
    return number;
  }
};

}  // namespace joinery
