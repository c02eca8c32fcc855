#include "server/peers/frames.hpp"

#include <joinery/codec.hpp>

#include <boost/endian/conversion.hpp>

#include <array>
#include <utility>

namespace joinery::server {
namespace {

constexpr std::size_t kHeader = 4;
constexpr std::uint32_t kMore = std::uint32_t{1} << 31U;

}  // namespace

void append_frame(std::string& out, std::string_view& message) {
  const std::string_view part = message.substr(0, kMaxFrame);
  message.remove_prefix(part.size());
  std::array<unsigned char, kHeader> header{};
  boost::endian::store_little_u32(
      header.data(), static_cast<std::uint32_t>(part.size()) | (message.empty() ? 0 : kMore));
  out.append(header.begin(), header.end()).append(part);
}

void append_frames(std::string& out, std::string_view message) {
  do {
    append_frame(out, message);
  } while (!message.empty());
}

std::optional<std::string_view> FrameReader::next(std::string_view& input, std::size_t limit) {
  if (std::exchange(is_whole_, false)) std::string().swap(joined_);
  while (input.size() >= kHeader) {
    const std::uint32_t header =
        boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(input.data()));
    const std::size_t size = header & ~kMore;
    if (size > kMaxFrame || joined_.size() + size > limit) throw DecodeError("a frame is too long");
    if (input.size() < kHeader + size) break;
    const std::string_view part = input.substr(kHeader, size);
    input.remove_prefix(kHeader + size);
    is_whole_ = (header & kMore) == 0;
    if (is_whole_ && joined_.empty()) return part;
    joined_ += part;
    if (is_whole_) return joined_;
  }
  return std::nullopt;
}

}  // namespace joinery::server
