#pragma once

#include "admin/import/follow/position.hpp"
#include "admin/import/follow/spool.hpp"
#include "admin/redis_client.hpp"

#include <atomic>
#include <thread>

namespace joinery::admin {

/// A replica's connection to a primary. A thread takes whatever that sends into a spool, since a
/// primary drops a replica that is slow to read, and the copy may take hours to apply.
class PrimaryLink {
 public:
  /// Asks to go on from there. The answer is the first line that `read` gives.
  PrimaryLink(const Target& primary, const FollowPosition& from);
  PrimaryLink(const PrimaryLink&) = delete;
  PrimaryLink& operator=(const PrimaryLink&) = delete;
  ~PrimaryLink();

  /// As `Spool::read`. It throws once the link has broken.
  std::string_view read() { return spool_.read(); }
  [[nodiscard]] std::uint64_t unread() { return spool_.unread(); }

  /// Tells the primary that all up to there is applied, which `WAIT` there goes by.
  void acknowledge(std::uint64_t offset);

  /// Throws `Refused` for the error reply in that line.
  [[noreturn]] void refuse(std::string_view line) const;

 private:
  void receive(const std::stop_token& stop);

  RedisClient client_;
  Spool spool_;
  std::atomic<std::uint64_t> applied_ = 0;
  std::jthread receiver_;
};

}  // namespace joinery::admin
