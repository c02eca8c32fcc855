#pragma once

#include "keyspace/keyspace.hpp"
#include "replication/settings.hpp"

namespace joinery::replication {

/// A line for the log.
struct Notice {
  bool is_warning;
  std::string text;
};

/// Shortens text that a peer has sent, and replaces its control characters, for a log or a reply.
inline std::string printable(std::string text, std::size_t limit = 500) {
  text.resize(std::min(text.size(), limit));
  for (char& c : text) c = c < ' ' || c > '~' ? '?' : c;
  return text;
}

/// What a replica is given by the program around it: settings, a keyspace, the time and a log.
class Environment {
 public:
  Environment(keyspace::Keyspace& keyspace, Settings settings)
      : keyspace_(keyspace), settings_(std::move(settings)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  void set_max_journal(std::uint64_t bytes) { settings_.max_journal = bytes; }
  [[nodiscard]] const std::string& name() const { return settings_.name; }
  [[nodiscard]] keyspace::Keyspace& keyspace() const { return keyspace_; }
  [[nodiscard]] bool has_logical_clock() const {
    return keyspace_.clock_mode() == keyspace::ClockMode::logical;
  }

  /// A peer's batch or chunk that is larger is merged in slices. Pages make each delta cost more.
  [[nodiscard]] std::size_t slice_bytes() const {
    return settings_.slice_bytes / (keyspace_.pager().is_in_use() ? 6 : 1);
  }

  void set_time(Milliseconds now) {
    listening_time_ += std::clamp<Milliseconds>(now - now_, 0, kLongestTurn);
    now_ = now;
  }

  /// By a steady clock.
  [[nodiscard]] Milliseconds now() const { return now_; }
  [[nodiscard]] Milliseconds wall_time() const { return keyspace_.now(); }

  /// Runs like `now`, but stands still during a long turn. A peer's silence is measured by it: a
  /// node that has spent ten seconds on one command has not been listening.
  [[nodiscard]] Milliseconds listening_time() const { return listening_time_; }

  void set_disk_failing(bool is_failing) { is_disk_failing_ = is_failing; }
  [[nodiscard]] bool is_disk_failing() const { return is_disk_failing_; }

  void inform(std::string text) { notices_.push_back({false, std::move(text)}); }
  void warn(std::string text) { notices_.push_back({true, std::move(text)}); }
  std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }

 private:
  static constexpr Milliseconds kLongestTurn = 500;

  keyspace::Keyspace& keyspace_;
  Settings settings_;
  Milliseconds now_ = 0;
  Milliseconds listening_time_ = 0;
  bool is_disk_failing_ = false;
  std::vector<Notice> notices_;
};

}  // namespace joinery::replication
