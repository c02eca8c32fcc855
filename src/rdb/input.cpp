#include "rdb/input.hpp"

#include <fmt/core.h>
#include <liblzf/lzf.h>

#include <numeric>

namespace joinery::rdb {
namespace {

// Three bytes of LZF stand for at most 264.
constexpr std::uint64_t kMostExpansion = 88;

std::uint64_t shifted_in(std::uint64_t number, char byte) {
  return (number << 8U) | static_cast<unsigned char>(byte);
}

}  // namespace

std::uint64_t little_endian(std::string_view bytes) {
  return std::accumulate(bytes.rbegin(), bytes.rend(), std::uint64_t{0}, shifted_in);
}

std::uint64_t big_endian(std::string_view bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0}, shifted_in);
}

bool Input::is_at_end() {
  if (rest_.empty() && source_) rest_ = source_();
  return rest_.empty();
}

std::string Input::bytes(std::uint64_t size) {
  require(size <= max_string, "a string is too long");
  std::string taken;
  while (taken.size() < size) {
    require(!is_at_end(), "it ends too soon");
    const std::string_view part = rest_.substr(0, size - taken.size());
    checksum_.process_bytes(part.data(), part.size());
    taken += part;
    offset_ += part.size();
    rest_.remove_prefix(part.size());
  }
  return taken;
}

std::uint64_t Input::little_endian(std::size_t size) { return rdb::little_endian(bytes(size)); }

std::uint64_t Input::big_endian(std::size_t size) { return rdb::big_endian(bytes(size)); }

std::uint64_t Input::length_after(unsigned first) {
  if (first < kLength14) return first;
  if (first < kLength32) return ((first - kLength14) << 8U) | byte();
  require(first <= kLength64, "a length is invalid");
  return big_endian(first == kLength32 ? 4 : 8);
}

std::string Input::string() {
  const unsigned first = byte();
  if (first == kCompressed) return decompressed();
  if (first < kInteger8 || first > kCompressed) return bytes(length_after(first));
  const std::size_t size = std::size_t{1} << (first - kInteger8);
  return std::to_string(sign_extended(little_endian(size), 8 * size));
}

std::string Input::decompressed() {
  const std::uint64_t packed_size = length();
  const std::uint64_t size = length();
  const std::string packed = bytes(packed_size);
  require(size > 0 && size <= std::min(max_string, kMostExpansion * packed_size),
          "a compressed string has a wrong length");
  std::string plain(size, '\0');
  require(lzf_decompress(packed.data(), static_cast<unsigned>(packed_size), plain.data(),
                         static_cast<unsigned>(size)) == size,
          "a compressed string is invalid");
  return plain;
}

void Input::refuse(std::string_view cause) const {
  throw Damage(fmt::format("at byte {}, {}", offset_, cause));
}

}  // namespace joinery::rdb
