#pragma once

#include "keyspace/bytes.hpp"

namespace joinery::keyspace {

/// What names a delta of the kind `splice`. It stands for a write of a whole string: its writer's
/// earlier value, with the delta's bytes written over it from this offset.
struct Splice {
  /// No string is longer.
  static constexpr std::uint64_t kMaxEnd = std::uint64_t{1} << 32U;

  std::uint64_t base_time = 0;  ///< Of that earlier value's stamp.
  std::uint64_t offset = 0;

  [[nodiscard]] std::string name() const {
    std::string bytes;
    append_varint(bytes, base_time);
    append_varint(bytes, offset);
    return bytes;
  }

  /// Throws `DecodeError`.
  static Splice named(std::string_view name) {
    ByteReader in(name);
    return {.base_time = in.varint(), .offset = in.varint()};
  }

  void apply_to(std::string& value, std::string_view bytes) const {
    value.resize(std::max(value.size(), offset + bytes.size()));
    value.replace(offset, bytes.size(), bytes);
  }
};

}  // namespace joinery::keyspace
