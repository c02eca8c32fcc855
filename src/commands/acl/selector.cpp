#include "commands/acl/selector.hpp"

#include "commands/absent.hpp"
#include "commands/glob.hpp"
#include "commands/table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxPatterns = 10'000;

void require_of_rule(bool holds, const char* otherwise = "Syntax error") {
  if (!holds) throw BadRule(otherwise);
}

// Rules are saved between spaces.
void require_one_word(std::string_view text) {
  require_of_rule(
      std::ranges::none_of(text, [](unsigned char c) { return c == 0 || std::isspace(c) != 0; }));
}

bool is_within(std::string_view name, std::string_view command) {
  return name.starts_with(command) &&
         (name.size() == command.size() || name[command.size()] == '|');
}

}  // namespace

void Selector::apply(std::string_view rule) {
  const std::string word = lower_case(rule);
  if (word == "allkeys" || word == "~*" || word == "resetkeys") {
    has_all_keys_ = word != "resetkeys";
    key_patterns_.clear();
  } else if (word == "allchannels" || word == "&*" || word == "resetchannels") {
    has_all_channels_ = word != "resetchannels";
    channel_patterns_.clear();
  } else if (word == "allcommands" || word == "+@all" || word == "nocommands" || word == "-@all") {
    has_all_commands_ = word == "allcommands" || word == "+@all";
    allowed_.assign(all_commands().size(), has_all_commands_);
    command_rules_.clear();
    first_arguments_.clear();
  } else if (rule.starts_with('~') || rule.starts_with('%')) {
    add_key_pattern(rule);
  } else if (rule.starts_with('&')) {
    add_channel_pattern(rule.substr(1));
  } else {
    require_of_rule(rule.starts_with('+') || rule.starts_with('-'));
    apply_to_commands(std::string_view(word).substr(1), rule.starts_with('+'));
  }
}

void Selector::add_key_pattern(std::string_view rule) {
  require_of_rule(
      !has_all_keys_,
      "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and "
      "does not have any effect. Try 'resetkeys' to start with an empty list of patterns");
  const std::size_t tilde = rule.find('~');
  const std::string access = tilde == 0 ? "rw" : lower_case(rule.substr(1, tilde - 1));
  require_of_rule(tilde != std::string_view::npos && !access.empty() &&
                  access.find_first_not_of("rw") == std::string::npos);
  const std::string_view glob = rule.substr(tilde + 1);
  require_one_word(glob);
  require_of_rule(key_patterns_.size() < kMaxPatterns,
                  "A selector can have at most 10000 key patterns");
  const auto known = std::ranges::find(key_patterns_, glob, &KeyPattern::glob);
  KeyPattern& pattern = known == key_patterns_.end() ? key_patterns_.emplace_back() : *known;
  pattern.glob = glob;
  pattern.reads |= access.find('r') != std::string::npos;
  pattern.writes |= access.find('w') != std::string::npos;
  // It is written as ~*, after which no other pattern may come.
  if (glob == "*" && pattern.reads && pattern.writes) apply("allkeys");
}

void Selector::add_channel_pattern(std::string_view glob) {
  require_of_rule(
      !has_all_channels_,
      "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and "
      "does not have any effect. Try 'resetchannels' to start with an empty list of channels");
  require_one_word(glob);
  require_of_rule(channel_patterns_.size() < kMaxPatterns,
                  "A selector can have at most 10000 channel patterns");
  if (std::ranges::count(channel_patterns_, glob) == 0) channel_patterns_.emplace_back(glob);
}

void Selector::apply_to_commands(std::string_view target, bool allows) {
  allowed_.resize(all_commands().size());
  if (target.starts_with('@')) {
    const std::optional<Category> category = category_named(target.substr(1));
    if (!category) throw BadRule("Unknown command or category name in ACL");
    for (const Command* command : all_commands()) {
      if (is_in_category(*command, *category)) allow(*command, allows);
    }
  } else {
    apply_to_command(target, allows);
  }
  std::erase_if(command_rules_,
                [&](std::string_view rule) { return is_within(rule.substr(1), target); });
  require_of_rule(command_rules_.size() < kMaxPatterns,
                  "A selector can have at most 10000 rules for commands");
  command_rules_.push_back((allows ? "+" : "-") + std::string(target));
}

// A rule for one of Redis's commands that Joinery lacks is kept, and has no effect.
void Selector::apply_to_command(std::string_view name, bool allows) {
  constexpr const char* kUnknown = "Unknown command or category name in ACL";
  require_one_word(name);
  if (command_named(name) != nullptr) {
    for (const Command* command : all_commands()) {
      if (is_within(command->name, name)) allow(*command, allows);
    }
    return;
  }
  if (absent_feature(name) || absent_feature(name.substr(0, name.find('|')))) return;

  const std::size_t bar = name.rfind('|');
  const Command* command = command_named(name.substr(0, bar));
  if (command == nullptr || !allows) throw BadRule(kUnknown);
  require_of_rule(command->name.find('|') == std::string_view::npos,
                  "Allowing first-arg of a subcommand is not supported");
  require_of_rule(bar + 1 < name.size());
  require_of_rule(!has_subcommands(*command), kUnknown);
  if (!allowed_[command->number]) first_arguments_[command].emplace(name.substr(bar + 1));
}

void Selector::allow(const Command& command, bool allows) {
  allowed_[command.number] = allows;
  first_arguments_.erase(&command);
}

bool Selector::allows_command(const Command& command, Words words) const {
  if (command.has(kBeforeAuth) || (!allowed_.empty() && allowed_[command.number])) return true;
  const auto arguments = first_arguments_.find(&command);
  return arguments != first_arguments_.end() && words.size() > 1 &&
         arguments->second.contains(lower_case(words[1]));
}

bool Selector::allows_key(std::string_view key, unsigned use) const {
  const bool reads = (use & kAccess) != 0;
  const bool writes = (use & (kInsert | kUpdate | kDelete)) != 0;
  return std::ranges::any_of(key_patterns_, [&](const KeyPattern& pattern) {
    return (pattern.reads || !reads) && (pattern.writes || !writes) && matches(pattern.glob, key);
  });
}

bool Selector::allows_channel(std::string_view name, bool is_pattern) const {
  return has_all_channels_ || std::ranges::any_of(channel_patterns_, [&](std::string_view glob) {
           return is_pattern ? glob == name : matches(glob, name);
         });
}

bool Selector::allows_reading_every_key() const {
  return has_all_keys_ || std::ranges::any_of(key_patterns_, [](const KeyPattern& pattern) {
           return pattern.reads && pattern.glob == "*";
         });
}

std::optional<Denial> Selector::check(const Command& command, Words words) const {
  if (!allows_command(command, words)) return Denial{Denial::Reason::command};
  std::optional<Denial> denial;
  if (!has_all_keys_) {
    for_each_key_word(command.keys, words, [&](std::size_t at, unsigned use) {
      if (!denial && use != kNotKey && !allows_key(words[at], use))
        denial = {Denial::Reason::key, at};
    });
  }
  if (denial || has_all_channels_ || !command.has(kUsesChannels)) return denial;
  const std::size_t end = command.has(kHasEffect) ? 2 : words.size();
  for (std::size_t at = 1; at < end; ++at) {
    if (!allows_channel(words[at], command.name == "psubscribe"))
      return Denial{Denial::Reason::channel, at};
  }
  return std::nullopt;
}

std::string Selector::commands() const {
  std::string text = has_all_commands_ ? "+@all" : "-@all";
  for (const std::string& rule : command_rules_) text += ' ' + rule;
  return text;
}

std::string Selector::keys() const {
  std::vector<std::string> rules;
  for (const KeyPattern& pattern : key_patterns_) {
    const char* access = pattern.reads ? "%R" : "%W";
    rules.push_back(
        fmt::format("{}~{}", pattern.reads && pattern.writes ? "" : access, pattern.glob));
  }
  return has_all_keys_ ? "~*" : fmt::to_string(fmt::join(rules, " "));
}

std::string Selector::channels() const {
  if (channel_patterns_.empty()) return has_all_channels_ ? "&*" : "";
  return fmt::format("&{}", fmt::join(channel_patterns_, " &"));
}

std::string Selector::rules() const {
  std::string text;
  for (const std::string& part :
       {keys(), std::string(has_all_channels_ ? "" : "resetchannels"), channels()}) {
    if (!part.empty()) text += part + ' ';
  }
  return text + commands();
}

}  // namespace joinery::commands
