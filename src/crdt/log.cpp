#include <joinery/log.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

namespace joinery::detail {
namespace {

// A record is this and an envelope. The header has its own checksum, so that a damaged length is
// not taken for a record that runs past the end.
struct RecordHeader {
  std::array<char, 4> mark{'J', 'L', 'G', '1'};  // The last is the version.
  std::uint32_t length = 0;
  std::uint32_t sum = 0;  // Of the eight bytes before it.
};

constexpr std::size_t kHeaderSize = sizeof(RecordHeader);
constexpr std::size_t kSummedSize = offsetof(RecordHeader, sum);
constexpr std::string_view kAnyMark = "JLG";

// The size of the record at the start, if its header is sound.
std::optional<std::size_t> record_size(std::string_view rest) {
  if (rest.size() < kHeaderSize || !rest.starts_with(kAnyMark)) return std::nullopt;
  RecordHeader header;
  std::memcpy(&header, rest.data(), kHeaderSize);
  if (header.sum != checksum(rest.substr(0, kSummedSize))) return std::nullopt;
  require(header.mark == RecordHeader().mark,
          "the log is of a later version than this Joinery reads");
  return kHeaderSize + header.length;
}

// A first append that was torn leaves the start of a record, with zeros for pages that were lost.
bool may_be_torn_start(std::string_view log) {
  return log.front() == '\0' ||
         kAnyMark.starts_with(log.substr(0, std::min(kAnyMark.size(), log.find('\0'))));
}

}  // namespace

std::string frame_record(std::string_view envelope) {
  RecordHeader header{.length = static_cast<std::uint32_t>(envelope.size())};
  const char* bytes = reinterpret_cast<const char*>(&header);
  header.sum = checksum({bytes, kSummedSize});
  return std::string(bytes, kHeaderSize).append(envelope);
}

std::pair<std::size_t, std::size_t> read_records(
    std::string_view log, OnDamage on_damage, const std::function<void(std::string_view)>& take) {
  std::size_t end = 0;  // Of the last whole record.
  std::size_t skipped = 0;
  for (std::size_t offset = 0; offset < log.size();) {
    const std::optional<std::size_t> size = record_size(log.substr(offset));
    if (!size) {
      offset = log.find(kAnyMark, offset + 1);
      continue;
    }
    const std::string_view envelope = log.substr(offset + kHeaderSize, *size - kHeaderSize);
    if (*size <= log.size() - offset && has_checksum(envelope)) {
      if (offset > end && on_damage == OnDamage::refuse) {
        throw DecodeError("the log is damaged from byte " + std::to_string(end) + " to byte " +
                          std::to_string(offset) + "; OnDamage::skip reads the rest");
      }
      take(envelope);
      skipped += offset - std::exchange(end, offset + *size);
    }
    offset += *size;
  }
  require(end > 0 || log.empty() || may_be_torn_start(log),
          "the bytes are not a log: write one with log_record, or read an encoding with decode");
  return {end, skipped};
}

}  // namespace joinery::detail
