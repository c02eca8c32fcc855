#pragma once

// A message on a link is one or more frames. Each has four bytes, least significant first: its
// length, and in the top bit whether another follows.

#include <optional>
#include <string>
#include <string_view>

namespace joinery::server {

inline constexpr std::size_t kMaxFrame = std::size_t{1} << 20U;

/// Takes one frame's worth off the front of the message.
void append_frame(std::string& out, std::string_view& message);

void append_frames(std::string& out, std::string_view message);

class FrameReader {
 public:
  /// Takes whole frames off the front of `input` until they make a message, which is valid until
  /// the next call. Throws `DecodeError` as soon as a length passes a limit.
  std::optional<std::string_view> next(std::string_view& input, std::size_t limit);

 private:
  std::string joined_;
  bool is_whole_ = false;
};

}  // namespace joinery::server
