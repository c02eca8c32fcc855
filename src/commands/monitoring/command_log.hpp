#pragma once

#include "commands/command.hpp"
#include "commands/monitoring/histogram.hpp"

#include <chrono>
#include <deque>
#include <map>
#include <memory>

namespace joinery::commands {

/// How often each command has run or failed and how long it took, and the latest that were slow.
class CommandLog {
 public:
  using Duration = std::chrono::nanoseconds;

  struct Totals {
    const Command* command = nullptr;
    std::uint64_t calls = 0;
    std::uint64_t rejected = 0;  ///< Before they ran. These are not among the calls.
    std::uint64_t failed = 0;
    Duration time{};
    Histogram times;
  };

  struct Slow {
    std::uint64_t id;
    Milliseconds at;
    Duration took;
    std::vector<std::string> words;
    std::string address;
    std::string client;
  };

  /// The longest that something took in each second in which it took long, for `LATENCY`.
  struct Delays {
    std::deque<std::pair<std::int64_t, Milliseconds>> latest;  ///< By second since 1970.
    Milliseconds longest = 0;
  };

  struct Limits {
    Duration slow{};  ///< If negative, none is.
    std::size_t most_slow = 0;
    Duration delay{};  ///< If 0, nothing is.
  };

  CommandLog();

  void set_limits(Limits limits) { limits_ = limits; }

  /// For a client's command. A step of a transaction or script is only counted.
  void record(const Command& command, const Call& call, Duration took);
  void count(const Command& command, Duration took);

  /// `reply` begins with the error's `-`. The command is null if there is no such.
  void count_error(const Command* command, std::string_view reply, bool has_run);

  void note_delay(std::string_view event, Duration took, Milliseconds now);

  /// Of the commands that have been sent, in order of name.
  [[nodiscard]] std::vector<const Totals*> totals() const;
  [[nodiscard]] std::uint64_t calls() const { return calls_; }

  /// By their first word.
  [[nodiscard]] const std::map<std::string, std::uint64_t, std::less<>>& errors() const {
    return errors_;
  }
  void reset_counts();

  /// The latest first.
  [[nodiscard]] const std::deque<Slow>& slow() const { return slow_; }
  void clear_slow() { slow_.clear(); }

  std::map<std::string, Delays, std::less<>> delays;  ///< By event.

 private:
  Totals& totals_of(const Command& command);

  Limits limits_;
  std::vector<std::unique_ptr<Totals>> totals_;  // By `Command::number`.
  std::uint64_t calls_ = 0;
  std::map<std::string, std::uint64_t, std::less<>> errors_;
  std::deque<Slow> slow_;
  std::uint64_t next_id_ = 0;
};

/// How many of the words, from the first, can hold no password.
std::size_t words_without_secrets(const Command& command, Words words);

}  // namespace joinery::commands
