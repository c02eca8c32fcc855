#pragma once

#include "commands/command.hpp"

#include <chrono>
#include <deque>
#include <unordered_map>

namespace joinery::commands {

/// How often each command has run and how long it took, and the latest that were slow.
class CommandLog {
 public:
  using Duration = std::chrono::nanoseconds;

  /// A command that took less than 4^n microseconds, and no less than 4^(n-1), is in bucket n. The
  /// last has no limit.
  static constexpr std::size_t kBuckets = 12;

  struct Totals {
    std::uint64_t calls = 0;
    Duration time{};
    std::array<std::uint64_t, kBuckets> buckets{};
  };

  struct Slow {
    std::uint64_t id;
    Milliseconds at;
    Duration took;
    std::vector<std::string> words;
    std::string address;
    std::string client;
  };

  struct Limits {
    Duration slow{};  ///< If negative, none is.
    std::size_t most_slow = 0;
  };

  void set_limits(Limits limits) { limits_ = limits; }

  void record(const Command& command, const Call& call, Duration took);

  [[nodiscard]] const std::unordered_map<const Command*, Totals>& totals() const { return totals_; }
  [[nodiscard]] std::uint64_t calls() const { return calls_; }

  /// The latest first.
  [[nodiscard]] const std::deque<Slow>& slow() const { return slow_; }
  void clear_slow() { slow_.clear(); }

 private:
  Limits limits_;
  std::unordered_map<const Command*, Totals> totals_;
  std::pair<const Command* const, Totals>* last_ = nullptr;
  std::uint64_t calls_ = 0;
  std::deque<Slow> slow_;
  std::uint64_t next_id_ = 0;
};

}  // namespace joinery::commands
