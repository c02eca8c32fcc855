#include <joinery/detail/wire.hpp>

#include <array>
#include <cstring>

namespace joinery::detail {
namespace {

// Table k has the remainder of each byte with k zero bytes after it.
constexpr auto kRemainders = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit)
        remainder = (remainder >> 1U) ^ ((remainder & 1U) * 0xEDB88320U);
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

// Eight bytes at a time. Boost's and zlib's take a short delta a byte at a time, which costs as
// much as merging it.
std::uint32_t checksum(std::string_view bytes) {
  std::uint32_t sum = ~0U;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= std::exchange(sum, 0);
#pragma GCC unroll 8
    for (unsigned byte = 0; byte < 8; ++byte)
      sum ^= kRemainders[7 - byte][(word >> (8 * byte)) & 0xFFU];
  }
  for (const char byte : bytes) {
    sum = (sum >> 8U) ^ kRemainders[0][(sum ^ static_cast<unsigned char>(byte)) & 0xFFU];
  }
  return ~sum;
}

std::uint64_t mix(std::initializer_list<std::uint64_t> numbers) {
  std::uint64_t hash = 0;
  for (const std::uint64_t number : numbers) {
    hash = (hash + number + 1) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 29U;
  }
  return hash;
}

}  // namespace joinery::detail
