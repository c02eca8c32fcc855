#pragma once

#include "rdb/format.hpp"

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace joinery::rdb {

/// The bytes are not a dump that can be read. The text says why, and at which offset.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads RDB's numbers and strings, and throws `Damage`. Memory is taken only for bytes that have
/// come, whatever length is declared.
class Input {
 public:
  /// Gives the next bytes, which are valid until it is called again; or none, at the end.
  using Source = std::function<std::string_view()>;

  explicit Input(Source source) : source_(std::move(source)) {}
  explicit Input(std::string_view all) : rest_(all) {}

  /// No string may be longer, once it is decompressed.
  std::uint64_t max_string = UINT32_MAX;

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  /// Of all that has been read.
  [[nodiscard]] std::uint64_t checksum() const { return checksum_.checksum(); }
  /// What the source has given, and is not read yet.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  bool is_at_end();

  unsigned byte() { return static_cast<unsigned>(little_endian(1)); }
  std::uint64_t little_endian(std::size_t size);
  std::uint64_t big_endian(std::size_t size);
  std::string bytes(std::uint64_t size);

  std::uint64_t length() { return length_after(byte()); }
  std::string string();

  [[noreturn]] void refuse(std::string_view cause) const;
  void require(bool holds, std::string_view otherwise) const {
    if (!holds) refuse(otherwise);
  }

 private:
  std::uint64_t length_after(unsigned first);
  std::string decompressed();

  Source source_;
  std::string_view rest_;
  std::uint64_t offset_ = 0;
  Checksum checksum_;
};

/// The number whose two's complement is the low `bits`.
inline std::int64_t sign_extended(std::uint64_t value, std::size_t bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

std::uint64_t little_endian(std::string_view bytes);
std::uint64_t big_endian(std::string_view bytes);

}  // namespace joinery::rdb
