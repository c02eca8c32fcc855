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

std::optional<Fragment> fragment_at(std::string_view bytes, std::size_t offset) {
  const std::string_view rest = bytes.substr(offset, room_at(offset));
  if (rest.size() < kFragmentHeader || fragment_size(rest) > rest.size()) return std::nullopt;
  const auto part = static_cast<Part>(rest[kFragmentHeader - 1]);
  if (part < Part::whole || part > Part::last) return std::nullopt;

  const std::string_view payload = rest.substr(0, fragment_size(rest)).substr(kFragmentHeader);
  boost::crc_optimal<32, 0x1EDC6F41, UINT32_MAX, UINT32_MAX, true, true> crc;
  crc.process_bytes(&rest[kFragmentHeader - 1], payload.size() + 1);
  if (std::rotr(static_cast<std::uint32_t>(crc.checksum()), 15) + kCrcMask !=
      boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(rest.data()))) {
    return std::nullopt;
  }
  return Fragment{part, payload};
}

bool runs_past_end(std::string_view bytes, std::size_t offset) {
  const std::string_view rest = bytes.substr(offset);
  return rest.size() < kFragmentHeader ||
         (fragment_size(rest) > rest.size() && fragment_size(rest) <= room_at(offset));
}

}  // namespace

LogFile::LogFile(std::string_view bytes) {
  std::optional<Record> open;
  const auto note_break = [&](std::size_t offset, bool is_cut) {
    if (!broken_at) {
      broken_at = open ? open->offset : offset;
      const std::string_view rest = bytes.substr(offset, room_at(offset));
      broken_until =
          offset + (rest.size() < kFragmentHeader ? rest.size()
                                                  : std::min(rest.size(), fragment_size(rest)));
      is_only_cut = is_cut;
    }
    open.reset();
  };
  for (std::size_t offset = 0; offset < bytes.size();) {
    if (room_at(offset) < kFragmentHeader) {
      offset += room_at(offset);
      continue;
    }
    const std::optional<Fragment> fragment = fragment_at(bytes, offset);
    if (!fragment) {
      // Its length cannot be trusted, so the next one is looked for at every byte.
      note_break(offset, runs_past_end(bytes, offset));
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
  if (open) note_break(bytes.size(), true);
}

}  // namespace joinery::storage
