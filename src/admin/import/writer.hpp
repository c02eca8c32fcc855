#pragma once

#include "admin/import/deployment.hpp"
#include "admin/import/reader.hpp"

namespace joinery::admin {

/// Puts keys in the place of those with their names, so that doing it twice changes nothing.
class Writer {
 public:
  /// In a dry run it only notes what would not fit.
  Writer(Deployment& target, bool is_dry_run);

  /// The target works on them while the next are read. One that does not fit gets a flaw.
  void write(std::span<const Piece> pieces);

  /// Waits for the target. Throws if it has refused a write.
  void finish();

  /// As `write`, for a stream, which it reads itself. It sets the key's flaw.
  void write_stream(Endpoint& source, SourceKey& key);

  /// About how much memory all that was written takes.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  [[nodiscard]] std::uint64_t measure(const Piece& piece) const;
  void check_size(SourceKey& key, std::span<const std::string> words) const;
  void check_deadline(SourceKey& key, std::int64_t deadline) const;
  void write_collection(RedisClient& client, const Piece& piece, std::uint64_t size) const;
  void write_members(RedisClient& client, const Piece& piece) const;

  Deployment& target_;
  bool is_dry_run_;
  bool takes_deadlines_;
  std::uint64_t max_request_ = std::uint64_t{512} << 20U;
  std::uint64_t bytes_ = 0;
};

}  // namespace joinery::admin
