// What the engine does when the wall clock is stepped.

#include "engine/engine.hpp"
#include "keyspace/invariant.hpp"

#include <fmt/core.h>

namespace joinery::engine {
namespace {

constexpr Milliseconds kClockReviewInterval = 100;
constexpr Milliseconds kSmallestStep = 1000;
constexpr Milliseconds kNoticeableStep = 5000;

Milliseconds milliseconds(Nanoseconds time) { return static_cast<Milliseconds>(time / 1'000'000); }

}  // namespace

void Engine::set_time(Nanoseconds wall, Nanoseconds steady) {
  const Nanoseconds time = wall_clock_.follow(wall, steady);
  invariant(time >= keyspace_.time(), "the time never steps back");
  keyspace_.set_time(time);
  steady_time_ = milliseconds(steady);
  replica_->set_time(steady_time_);
  if (steady_time_ - clock_reviewed_at_ >= kClockReviewInterval) review_clock(wall, steady);
}

void Engine::review_clock(Nanoseconds wall, Nanoseconds steady) {
  clock_reviewed_at_ = steady_time_;
  const Milliseconds step = milliseconds(wall) - keyspace_.now();
  if (step >= kSmallestStep && do_peers_confirm(step)) {
    wall_clock_.step_to(wall, steady);
    keyspace_.set_time(wall);
    inform(
        fmt::format("the wall clock has jumped {} seconds ahead, and is followed, since the peers' "
                    "clocks agree with it",
                    step / 1000));
    return;
  }
  if (std::exchange(has_warned_of_clock_, std::abs(step) > kNoticeableStep) ||
      !has_warned_of_clock_)
    return;
  if (step > 0) {
    warn(
        fmt::format("the wall clock has jumped {} seconds ahead, and is not followed unless the "
                    "peers' clocks agree; if it is right, restart this node",
                    step / 1000));
  } else {
    warn(
        fmt::format("the wall clock has jumped {} seconds back, so this node's time runs 10% slow "
                    "until they meet; to follow it at once, restart this node",
                    -step / 1000));
  }
}

// Most of the peers that are heard must be about that far ahead.
bool Engine::do_peers_confirm(Milliseconds step) const {
  const std::vector<Milliseconds> skews = replica_->clock_skews();
  const auto agrees = [&](Milliseconds skew) {
    return std::abs(skew - step) <= std::min(step / 2, kNoticeableStep);
  };
  return 2 * std::ranges::count_if(skews, agrees) > std::ssize(skews);
}

}  // namespace joinery::engine
