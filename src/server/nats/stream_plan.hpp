#pragma once

#include <cstdint>

namespace joinery::server {

/// What a new stream is to be like. It starts as the best, and each refusal cuts it down: first its
/// size, so that it keeps three replicas, and only then its replicas.
class StreamPlan {
 public:
  enum class Obstacle : std::uint8_t {
    no_room,
    too_few_servers,
    not_clustered,
    no_tier,  ///< The account has limits for each number of replicas, and none for this one.
    subjects_taken,
  };

  [[nodiscard]] int replicas() const { return replicas_; }
  [[nodiscard]] std::int64_t max_bytes() const;

  /// Throws `NatsFailure` if nothing is left to try. Servers may only be starting, so until
  /// `has_waited` it does not take one for lack of three.
  void give_way_to(Obstacle obstacle, bool has_waited);

 private:
  static constexpr std::int64_t kLargest = std::int64_t{1} << 30U;
  static constexpr std::int64_t kSmallest = std::int64_t{4} << 20U;

  int replicas_ = 3;
  std::int64_t size_ = kLargest;
  bool may_be_clustered_ = true;
};

}  // namespace joinery::server
