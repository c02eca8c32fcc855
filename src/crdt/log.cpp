#include <joinery/log.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace joinery::detail {
namespace {

// A record is this and an envelope. Its own checksum lets a search after damage pass quickly over
// what is no record.
struct RecordHeader {
  std::array<char, 4> mark{'J', 'L', 'G', '1'};  // The last is the version.
  std::uint32_t length = 0;
  std::uint32_t sum = 0;  // Of the eight bytes before it.
};

constexpr std::size_t kHeaderSize = sizeof(RecordHeader);
constexpr std::size_t kSummedSize = offsetof(RecordHeader, sum);
constexpr std::string_view kAnyMark = "JLG";

// Empty unless a whole record lies at the start.
std::string_view envelope_at(std::string_view rest) {
  if (rest.size() < kHeaderSize || !rest.starts_with(kAnyMark)) return {};
  RecordHeader header;
  std::memcpy(&header, rest.data(), kHeaderSize);
  if (header.sum != checksum(rest.substr(0, kSummedSize))) return {};
  require(header.mark == RecordHeader().mark,
          "the log is of a later version than this Joinery reads");
  const std::string_view envelope = rest.substr(kHeaderSize, header.length);
  return envelope.size() == header.length && has_checksum(envelope) ? envelope : "";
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
    const std::string_view envelope = envelope_at(log.substr(offset));
    if (envelope
            .empty()) {  // A torn record may have been appended to, so even its length is no guide.
      offset = log.find(kAnyMark, offset + 1);
      continue;
    }
    if (offset > end && on_damage == OnDamage::refuse) {
      throw DecodeError("the log is damaged from byte " + std::to_string(end) + " to byte " +
                        std::to_string(offset) + "; OnDamage::skip reads the rest");
    }
    take(envelope);
    skipped += offset - end;
    end = offset += kHeaderSize + envelope.size();
  }
  require(end > 0 || log.empty() || may_be_torn_start(log),
          "the bytes are not a log: write one with log_record, or read an encoding with decode");
  return {end, skipped};
}

}  // namespace joinery::detail
