#pragma once

#include "commands/command.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace joinery::commands {

/// What is wrong with a rule, in Redis's words.
class BadRule : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Why a user may not do something.
struct Denial {
  /// A selector that gets further has the later one.
  enum class Reason : std::uint8_t { command, key, auth, channel };

  Reason reason;
  std::size_t word = 0;  ///< Which names the key or the channel.

  friend auto operator<=>(const Denial&, const Denial&) = default;
};

/// Some commands, keys and channels, as Redis's ACL rules give them. At first it has none.
class Selector {
 public:
  /// Throws `BadRule`.
  void apply(std::string_view rule);

  [[nodiscard]] bool allows_everything() const {
    return has_all_keys_ && has_all_channels_ && has_all_commands_ && command_rules_.empty();
  }
  [[nodiscard]] std::optional<Denial> check(const Command& command, Words words) const;
  [[nodiscard]] bool allows_channel(std::string_view name, bool is_pattern) const;
  [[nodiscard]] bool allows_reading_every_key() const;

  // Each is rules that would give the same.
  [[nodiscard]] std::string commands() const;
  [[nodiscard]] std::string keys() const;
  [[nodiscard]] std::string channels() const;
  [[nodiscard]] std::string rules() const;

 private:
  struct KeyPattern {
    std::string glob;
    bool reads = false;
    bool writes = false;
  };

  void add_key_pattern(std::string_view rule);
  void add_channel_pattern(std::string_view glob);
  void apply_to_commands(std::string_view target, bool allows);
  void apply_to_command(std::string_view name, bool allows);
  void allow(const Command& command, bool allows);
  [[nodiscard]] bool allows_command(const Command& command, Words words) const;
  [[nodiscard]] bool allows_key(std::string_view key, unsigned use) const;

  bool has_all_commands_ = false;           // Before `command_rules_`.
  std::vector<std::string> command_rules_;  // Each target once.
  std::vector<bool> allowed_;               // By `Command::number`; empty for none.
  std::map<const Command*, std::set<std::string>> first_arguments_;  // Of those not allowed whole.

  bool has_all_keys_ = false;
  std::vector<KeyPattern> key_patterns_;
  bool has_all_channels_ = false;
  std::vector<std::string> channel_patterns_;
};

}  // namespace joinery::commands
