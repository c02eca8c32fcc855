#include "storage/damage/log_file.hpp"

#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <bit>

namespace joinery::storage {
namespace {

// A record is one or more fragments, none of which crosses a block's edge. A fragment has a masked
// CRC-32C of its type and payload in 4 bytes, its length in 2, and its type in 1.
constexpr std::size_t kLogBlock = 32'768;
constexpr std::size_t kFragmentHeader = 7;
constexpr std::uint32_t kCrcMask = 0xA282EAD8;
constexpr std::uint32_t kReflectedPolynomial = 0x82F63B78;

// The least that a disk writes, or fails to.
constexpr std::size_t kSector = 512;

enum class Part : std::uint8_t { whole = 1, first, middle, last };

struct Fragment {
  Part part;
  std::string_view payload;
};

std::size_t room_at(std::size_t offset) { return kLogBlock - (offset % kLogBlock); }

// With its header. At least that much must be left.
std::size_t fragment_size(std::string_view rest) {
  return kFragmentHeader +
         boost::endian::load_little_u16(reinterpret_cast<const unsigned char*>(rest.data()) + 4);
}

// From this offset to where a fragment there says that it ends, or to the end of its block.
std::string_view claimed_at(std::string_view bytes, std::size_t offset) {
  const std::string_view rest = bytes.substr(offset, room_at(offset));
  return rest.size() < kFragmentHeader ? rest : rest.substr(0, fragment_size(rest));
}

bool holds_fragment(std::string_view rest) {
  return rest.size() >= kFragmentHeader && fragment_size(rest) <= rest.size();
}

// The bits in which a fragment's checksum differs from the one in its header.
std::uint32_t syndrome_of(std::string_view rest) {
  boost::crc_optimal<32, 0x1EDC6F41, UINT32_MAX, UINT32_MAX, true, true> crc;
  crc.process_bytes(&rest[kFragmentHeader - 1], fragment_size(rest) - kFragmentHeader + 1);
  const std::uint32_t masked =
      boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(rest.data()));
  return static_cast<std::uint32_t>(crc.checksum()) ^ std::rotl(masked - kCrcMask, 15);
}

std::optional<Fragment> first_fragment_in(std::string_view rest) {
  if (!holds_fragment(rest)) return std::nullopt;
  const auto part = static_cast<Part>(rest[kFragmentHeader - 1]);
  if (part < Part::whole || part > Part::last || syndrome_of(rest) != 0) return std::nullopt;
  return Fragment{part, rest.substr(0, fragment_size(rest)).substr(kFragmentHeader)};
}

// Zeros alone do not prove a tear: a payload may hold some, and a wrong length takes in the
// padding.
bool is_one_bit_from_whole(std::string_view rest) {
  if (rest.size() < kFragmentHeader) return false;
  std::string mended(rest);
  for (std::size_t at = 0; at < kFragmentHeader; ++at) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      mended[at] = static_cast<char>(static_cast<unsigned char>(rest[at]) ^ (1U << bit));
      if (first_fragment_in(mended)) return true;
    }
    mended[at] = rest[at];
  }
  if (!holds_fragment(rest)) return false;

  // A CRC is linear, so what a flipped bit does to it depends only on how far that is from the end.
  const std::uint32_t syndrome = syndrome_of(rest);
  std::uint32_t change = 1;
  for (std::size_t bits = 8 * (fragment_size(rest) - kFragmentHeader); bits > 0; --bits) {
    change = (change >> 1U) ^ ((change & 1U) != 0 ? kReflectedPolynomial : 0);
    if (change == syndrome) return true;
  }
  return false;
}

// Sectors after the fragment prove nothing, since they may be padding.
bool has_blank_sector(std::string_view bytes, std::size_t offset) {
  const std::size_t end = offset + claimed_at(bytes, offset).size();
  for (std::size_t size = 0; offset < end; offset += size) {
    size = kSector - (offset % kSector);
    if (bytes.substr(offset, size).find_first_not_of('\0') == std::string_view::npos) return true;
  }
  return false;
}

bool runs_past_end(std::string_view bytes, std::size_t offset) {
  const std::string_view rest = bytes.substr(std::min(offset, bytes.size()));
  return rest.size() < kFragmentHeader ||
         (fragment_size(rest) > rest.size() && fragment_size(rest) <= room_at(offset));
}

// No fragment begins at or after this, though the last may have zeros of its own there.
std::size_t end_of_records(std::string_view bytes, LogFile::Padding padding) {
  return padding == LogFile::Padding::zeros ? bytes.find_last_not_of('\0') + 1 : bytes.size();
}

}  // namespace

LogFile::LogFile(std::string_view bytes, Padding padding) {
  const std::size_t end = end_of_records(bytes, padding);
  const std::string_view written = bytes.substr(0, (end + kSector - 1) / kSector * kSector);

  std::optional<Record> open;
  const auto note_break = [&](std::size_t at, bool is_unreadable) {
    const std::size_t start = open ? open->offset : at;
    open.reset();
    if (broken_at) return;
    broken_at = start;
    if (!is_unreadable || is_one_bit_from_whole(bytes.substr(at, room_at(at)))) return;
    is_only_cut = runs_past_end(written, at);
    is_torn = has_blank_sector(bytes, at);
  };
  std::size_t offset = 0;
  while (offset < end) {
    if (room_at(offset) < kFragmentHeader) {
      offset += room_at(offset);
      continue;
    }
    const std::optional<Fragment> fragment =
        first_fragment_in(bytes.substr(offset, room_at(offset)));
    if (!fragment) {
      // Its length cannot be trusted, so the next one is looked for at every byte.
      note_break(offset, true);
      ++offset;
      continue;
    }
    is_only_cut = false;
    const bool begins = fragment->part == Part::whole || fragment->part == Part::first;
    if (begins == open.has_value()) note_break(offset, false);
    if (begins) open = Record{offset};
    if (open) open->bytes += fragment->payload;
    if (open && (fragment->part == Part::whole || fragment->part == Part::last)) {
      records.push_back(std::move(*open));
      open.reset();
    }
    offset += kFragmentHeader + fragment->payload.size();
  }
  if (open) note_break(std::min(offset, bytes.size()), true);
}

}  // namespace joinery::storage
