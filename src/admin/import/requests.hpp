#pragma once

#include "admin/import/endpoint.hpp"

namespace joinery::admin {

/// Turns keys into requests that fit one target. They put each in the place of any with its name,
/// so sending them twice changes nothing. A key that does not fit gets a flaw.
class Requests {
 public:
  using Send = absl::FunctionRef<void(RedisClient::Words)>;

  explicit Requests(Endpoint& target);

  /// A key that is all in this piece is in a transaction, if it `may_begin_one`.
  void for_piece(const Piece& piece, bool may_begin_one, Send send);

  /// It calls `pause` after each few hundred.
  void for_stream(const SourceStream& stream, Send send, absl::FunctionRef<void()> pause);

  [[nodiscard]] std::uint64_t max_request() const { return max_request_; }

  /// What the words take at most, in a request or a transaction.
  static std::uint64_t size_of(const auto& words) {
    std::uint64_t size = 0;
    for (const auto& word : words) size += kBytesPerWord + word.size();
    return size;
  }

  /// About how much memory all those keys take.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  static constexpr std::uint64_t kBytesPerWord = 32;

  [[nodiscard]] std::uint64_t measure(const Piece& piece) const;
  void check_size(SourceKey& key, std::span<const std::string> words) const;
  void check_deadline(SourceKey& key, std::int64_t deadline) const;
  void for_members(const Piece& piece, Send send) const;

  bool takes_deadlines_;
  std::uint64_t max_request_ = std::uint64_t{512} << 20U;
  std::uint64_t bytes_ = 0;
};

}  // namespace joinery::admin
