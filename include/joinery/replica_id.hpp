#pragma once

#include <bit>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

namespace joinery {

/// The name of a replica: any bytes, ordered bytewise.
///
/// Two replicas that update at once must never share a name. Every dot, slot and stamp holds one of
/// these, so it is a single word: a name of up to 7 bytes lies in the word itself, and copies of a
/// longer one share one immutable block.
class ReplicaId {
 public:
  /// The empty name, which sorts first.
  ReplicaId() = default;

  /// Converts from any kind of string.
  template <std::convertible_to<std::string_view> Name>
  ReplicaId(const Name& name) : word_(pack(name)) {}  // NOLINT(*-explicit-*)

  ReplicaId(const ReplicaId& other) noexcept : word_(other.word_) {
    if (!is_short()) retain();
  }
  ReplicaId(ReplicaId&& other) noexcept : word_(std::exchange(other.word_, kShort)) {}
  ReplicaId& operator=(ReplicaId other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~ReplicaId() {
    if (!is_short()) release(word_);
  }

  /// Valid for as long as this object is neither changed nor destroyed.
  [[nodiscard]] std::string_view name() const noexcept;

  friend bool operator==(const ReplicaId& a, const ReplicaId& b) noexcept {
    return a.word_ == b.word_ || (!a.is_short() && !b.is_short() && a.name() == b.name());
  }
  friend std::strong_ordering operator<=>(const ReplicaId& a, const ReplicaId& b) noexcept {
    if (a.is_short() && b.is_short()) return a.short_rank() <=> b.short_rank();
    return a.name() <=> b.name();
  }

 private:
  friend std::hash<ReplicaId>;

  // A short name's first byte is twice its length plus this bit, which no block's address has.
  static constexpr std::uint64_t kShort = 1;
  static_assert(std::endian::native == std::endian::little);

  static std::uint64_t pack(std::string_view name);
  static void release(std::uint64_t word) noexcept;
  void retain() const noexcept;
  [[nodiscard]] std::size_t long_hash() const noexcept;
  [[nodiscard]] bool is_short() const noexcept { return (word_ & kShort) != 0; }

  // The name's bytes, most significant first, and then its length.
  [[nodiscard]] std::uint64_t short_rank() const noexcept {
    return std::rotl(__builtin_bswap64(word_), 8);
  }

  std::uint64_t word_ = kShort;
};

}  // namespace joinery

template <>
struct std::hash<joinery::ReplicaId> {
  std::size_t operator()(const joinery::ReplicaId& id) const noexcept {
    return id.is_short() ? id.word_ : id.long_hash();
  }
};
