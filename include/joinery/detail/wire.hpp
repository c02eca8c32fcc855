#pragma once

#include <joinery/codec.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace joinery::detail {

using Field = std::uint32_t;

/// Builds one protobuf message. Add the fields in the order of their numbers.
class Writer {
 public:
  /// Leaves out 0, as protobuf does.
  Writer& number(Field field, std::uint64_t value);
  /// Packed, and left out if empty.
  Writer& numbers(Field field, std::span<const std::uint64_t> values);
  /// Bytes, or a nested message.
  Writer& bytes(Field field, std::string_view value);

  /// All that is added until `close` is that field's bytes. Returns where they start.
  std::size_t open(Field field);
  void close(std::size_t start);
  void append(std::string_view bytes) { message_.append(bytes); }
  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) message_.push_back(static_cast<char>(value | 0x80U));
    message_.push_back(static_cast<char>(value));
  }

  [[nodiscard]] std::string take() { return std::move(message_); }

 protected:
  std::string message_;
};

/// Builds an `Envelope`. Add the fields of its `State`.
class EnvelopeWriter : public Writer {
 public:
  EnvelopeWriter();

  /// Adds the checksum.
  [[nodiscard]] std::string seal();

 private:
  std::size_t state_start_ = 0;
};

/// Reads one protobuf message, whose fields must come in the order of their numbers. Each call
/// takes the next field if it is the one named. Anything malformed throws `DecodeError`.
class Reader {
 public:
  explicit Reader(std::string_view message) : rest_(message) {}

  std::uint64_t number(Field field);
  std::vector<std::uint64_t> numbers(Field field);
  std::optional<std::string_view> optional_bytes(Field field);
  std::string_view bytes(Field field) { return optional_bytes(field).value_or(""); }

  /// The member of a `oneof` that must be the only field. `type` is its name in the error.
  std::string_view only(Field field, std::string_view type);

  /// Takes all the fields that are left, unread.
  std::string_view rest() { return std::exchange(rest_, {}); }

  /// Throws if a field was not taken.
  void finish() const;

 private:
  std::string_view rest_;
};

[[noreturn]] void refuse(const char* cause);

/// Throws `DecodeError` with that cause unless the condition holds.
inline void require(bool condition, const char* cause) {
  if (!condition) refuse(cause);
}

/// The CRC-32 of zlib.
std::uint32_t checksum(std::string_view bytes);

/// A hash of some numbers, which is the same on every machine.
std::uint64_t mix(std::initializer_list<std::uint64_t> numbers);

/// Removes a varint from the start of the bytes.
std::uint64_t take_varint(std::string_view& bytes);

/// Wraps a `State` message with the version and a checksum.
std::string seal(std::string_view state);

/// Whether the envelope ends with the checksum of the rest.
bool has_checksum(std::string_view envelope);

/// Checks an envelope, and returns the `State` message in it.
std::string_view unseal(std::string_view envelope, std::size_t limit);

/// Bounds the recursion that a `Codec` makes by decoding states inside its values. Nothing else can
/// nest deeper than the C++ type that is being decoded.
class DecodeDepth {
 public:
  static constexpr int kLimit = 64;

  DecodeDepth();
  ~DecodeDepth();
  DecodeDepth(const DecodeDepth&) = delete;
  DecodeDepth& operator=(const DecodeDepth&) = delete;
};

}  // namespace joinery::detail
