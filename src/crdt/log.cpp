#include <joinery/log.hpp>

#include <array>
#include <cstring>
#include <optional>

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

// That of the envelope, if a sound header lies at the start.
std::optional<std::size_t> length_at(std::string_view rest) {
  if (rest.size() < kHeaderSize || !rest.starts_with(kAnyMark)) return std::nullopt;
  RecordHeader header;
  std::memcpy(&header, rest.data(), kHeaderSize);
  if (header.sum != checksum(rest.substr(0, kSummedSize))) return std::nullopt;
  require(header.mark == RecordHeader().mark,
          "the log is of a later version than this Joinery reads");
  return header.length;
}

// Empty unless a whole record lies at the start.
std::string_view envelope_at(std::string_view rest) {
  const std::optional<std::size_t> length = length_at(rest);
  if (!length || *length > rest.size() - kHeaderSize) return {};
  const std::string_view envelope = rest.substr(kHeaderSize, *length);
  return has_checksum(envelope) ? envelope : "";
}

// A crash leaves the start of a record, and maybe zeros where the rest should be.
bool is_torn(std::string_view tail) {
  tail = tail.substr(0, tail.find_last_not_of('\0') + 1);
  if (tail.size() < kHeaderSize) return kAnyMark.starts_with(tail.substr(0, kAnyMark.size()));
  return length_at(tail).value_or(0) > tail.size() - kHeaderSize;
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
  const auto pass_damage = [&](std::size_t until) {
    if (until > end && on_damage == OnDamage::refuse) {
      throw DecodeError("the log is damaged from byte " + std::to_string(end) + " to byte " +
                        std::to_string(until) + "; OnDamage::skip reads the rest");
    }
    skipped += until - end;
  };
  for (std::size_t offset = 0; offset < log.size();) {
    const std::string_view envelope = envelope_at(log.substr(offset));
    if (envelope.empty()) {
      // A torn record may have been appended to, so even its length is no guide.
      offset = log.find(kAnyMark, offset + 1);
      continue;
    }
    pass_damage(offset);
    take(envelope);
    end = offset += kHeaderSize + envelope.size();
  }
  if (!is_torn(log.substr(end))) {
    require(end > 0 || log.find(kAnyMark) != std::string_view::npos,
            "the bytes are not a log: write one with log_record, or read an encoding with decode");
    pass_damage(log.size());
  }
  return {end, skipped};
}

}  // namespace joinery::detail
