#pragma once

#include "replication/hub/posts.hpp"

namespace joinery::replication::hub {

/// A post travels in pieces that fit the hub's limit. Each has one of these before its bytes.
struct PieceHead {
  RunId run = 0;  ///< With `post`, it identifies the post.
  std::uint64_t post = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  ///< Of the whole post.
};

inline constexpr std::size_t kMaxPieceHead = 40;

/// Puts together the posts of one lane. One that lacks a piece is dropped.
class Reassembler {
 public:
  /// A post, if this completes one. It is valid until the next call. Throws `DecodeError`.
  std::optional<std::string_view> add(std::string_view piece, Milliseconds now);

  /// Drops the posts of which no piece has come for a minute.
  void review(Milliseconds now);

 private:
  struct Partial {
    std::uint64_t post = 0;
    std::string bytes;
    Milliseconds at = 0;
  };

  std::map<RunId, Partial> partials_;
  std::string whole_;
};

}  // namespace joinery::replication::hub
