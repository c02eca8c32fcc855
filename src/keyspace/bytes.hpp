#pragma once

// The pieces from which the keyspace's formats are made. Numbers are varints: seven bits to a byte,
// least significant first.

#include "keyspace/amount.hpp"

#include <boost/endian/conversion.hpp>

#include <joinery/codec.hpp>

#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace joinery::keyspace {

inline constexpr std::size_t kMaxVarint = 19;

inline Uint128 zigzag(Int128 number) { return (Uint128(number) << 1U) ^ Uint128(number >> 127U); }
inline Int128 unzigzag(Uint128 bits) { return static_cast<Int128>((bits >> 1U) ^ -(bits & 1U)); }

/// Writes to room that the caller has made, and returns the end.
template <class Unsigned>
char* put_varint(char* out, Unsigned number) {
  for (; number >= 0x80; number >>= 7U) *out++ = static_cast<char>(number | 0x80U);
  *out++ = static_cast<char>(number);
  return out;
}

inline void append_varint(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) out += static_cast<char>(number | 0x80U);
  out += static_cast<char>(number);
}

/// Most significant byte first, so that the bytes sort as the numbers do.
template <std::unsigned_integral Unsigned>
void append_sortable(std::string& out, Unsigned number) {
  boost::endian::native_to_big_inplace(number);
  out.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

/// The length, and then the bytes.
inline void append_sized(std::string& out, std::string_view bytes) {
  append_varint(out, bytes.size());
  out += bytes;
}

/// Reads from the front of some bytes. Throws `DecodeError` at their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : at_(bytes.data()), left_(bytes.size()) {}

  /// For bytes that this process packed, which say themselves where they end.
  static ByteReader trusting(const char* bytes) { return {bytes, SIZE_MAX}; }

  [[nodiscard]] bool done() const { return left_ == 0; }
  [[nodiscard]] const char* position() const { return at_; }

  std::string_view take(std::size_t size) {
    if (size > left_) refuse("the bytes end too soon");
    left_ -= size;
    return {std::exchange(at_, at_ + size), size};
  }
  std::string_view sized() { return take(varint()); }
  std::string_view rest() { return take(left_); }
  std::uint8_t byte() { return static_cast<std::uint8_t>(take(1)[0]); }

  template <std::unsigned_integral Unsigned>
  Unsigned sortable() {
    Unsigned number = 0;
    take(sizeof(number)).copy(reinterpret_cast<char*>(&number), sizeof(number));
    return boost::endian::big_to_native(number);
  }

  template <class Unsigned = std::uint64_t>
  Unsigned varint() {
    Unsigned number = 0;
    for (unsigned shift = 0; shift < sizeof(Unsigned) * 8; shift += 7) {
      const std::uint8_t next = byte();
      number |= static_cast<Unsigned>(next & 0x7FU) << shift;
      if (next < 0x80) return number;
    }
    refuse("a number is too long");
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void refuse(const char* cause) {
    throw DecodeError(cause);
  }

 private:
  ByteReader(const char* at, std::size_t left) : at_(at), left_(left) {}

  const char* at_;
  std::size_t left_;
};

}  // namespace joinery::keyspace
