#pragma once

#include "keyspace/keyspace.hpp"

namespace joinery::server {

/// Spaces out attempts to connect, further each time and never in step with another node's.
class Backoff {
 public:
  /// Returns whether an attempt is due, and if so counts it.
  bool try_now(keyspace::Milliseconds now, keyspace::Random& random) {
    if (now < next_try_) return false;
    interval_ = std::clamp(2 * interval_, kShortest, kLongest);
    next_try_ = now + std::uniform_int_distribution(interval_ / 2, interval_)(random);
    return true;
  }

  /// An attempt has worked.
  void reset() { interval_ = 0; }

 private:
  static constexpr keyspace::Milliseconds kShortest = 50;
  static constexpr keyspace::Milliseconds kLongest = 1500;

  keyspace::Milliseconds next_try_ = 0;
  keyspace::Milliseconds interval_ = 0;
};

}  // namespace joinery::server
