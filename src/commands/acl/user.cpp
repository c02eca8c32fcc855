#include "commands/acl/user.hpp"

#include "commands/digests.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxRules = 100'000;
constexpr std::size_t kMaxSelectors = 1000;
constexpr std::size_t kMaxPasswords = 1000;

// With each selector as one.
std::vector<std::string> whole_rules(Words words) {
  if (words.size() > kMaxRules) throw BadRule("A user can be given at most 100000 rules at once");
  std::vector<std::string> rules;
  std::optional<std::string_view> opening;
  for (const std::string_view word : words) {
    if (opening) {
      rules.back().append(" ").append(word);
    } else {
      rules.emplace_back(word);
      if (word.starts_with('(')) opening = word;
    }
    if (word.ends_with(')')) opening.reset();
  }
  if (opening)
    throw BadRule(fmt::format("Unmatched parenthesis in acl selector starting at '{}'.", *opening));
  return rules;
}

bool is_about_a_password(std::string_view rule) { return rule.find_first_of("><#!") == 0; }

}  // namespace

std::vector<std::string_view> rule_words(std::string_view line) {
  std::vector<std::string_view> words;
  for (const auto word : absl::StrSplit(absl::string_view(line.data(), line.size()),
                                        absl::ByAnyChar(" \t\r"), absl::SkipEmpty())) {
    words.emplace_back(word.data(), word.size());
  }
  return words;
}

std::shared_ptr<const User> guest_user(std::string_view description) {
  const std::vector<std::string_view> words =
      rule_words(description.empty() ? "default ~* &* +@all" : description);
  if (words.empty()) throw BadRule("a guest's user has no name");
  auto user = std::make_shared<User>(std::string(words[0]));
  user->apply(std::span(words).subspan(1));
  return user;
}

void User::apply(Words rules) {
  User changed = *this;
  for (const std::string& rule : whole_rules(rules)) {
    try {
      changed.apply_one(rule);
    } catch (const BadRule& error) {
      throw BadRule(fmt::format("Error in ACL SETUSER modifier '{}': {}", rule, error.what()));
    }
  }
  changed.may_do_anything_ = std::ranges::any_of(changed.selectors_, &Selector::allows_everything);
  changed.permissions_ = changed.selectors_[0].rules();
  for (const Selector& selector : std::span(changed.selectors_).subspan(1)) {
    changed.permissions_ += fmt::format(" ({})", selector.rules());
  }
  *this = std::move(changed);
}

void User::apply_one(std::string_view rule) {
  const std::string word = lower_case(rule);
  if (word == "on" || word == "off") {
    is_on_ = word == "on";
  } else if (word == "nopass" || word == "resetpass") {
    takes_any_password_ = word == "nopass";
    hashes_.clear();
  } else if (word == "sanitize-payload" || word == "skip-sanitize-payload") {
    sanitizing_ = word;
  } else if (word == "clearselectors") {
    selectors_.resize(1);
  } else if (word == "reset") {
    *this = User(name_);
    sanitizing_ = "sanitize-payload";
  } else if (is_about_a_password(rule)) {
    apply_to_passwords(rule);
  } else if (rule.starts_with('(')) {
    if (selectors_.size() > kMaxSelectors) throw BadRule("A user can have at most 1000 selectors");
    Selector& selector = selectors_.emplace_back();
    for (const std::string_view inner : rule_words(rule.substr(1, rule.size() - 2)))
      selector.apply(inner);
  } else if (!rule.empty()) {
    selectors_[0].apply(rule);
  }
}

void User::apply_to_passwords(std::string_view rule) {
  const bool is_hashed = rule[0] == '#' || rule[0] == '!';
  const std::string hash = is_hashed ? std::string(rule.substr(1)) : sha256_of(rule.substr(1));
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw BadRule(
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal "
        "characters");
  }
  if (rule[0] == '<' || rule[0] == '!') {
    if (std::erase(hashes_, hash) == 0)
      throw BadRule("The password you are trying to remove from the user does not exist");
    return;
  }
  if (hashes_.size() == kMaxPasswords) throw BadRule("A user can have at most 1000 passwords");
  if (std::ranges::count(hashes_, hash) == 0) hashes_.push_back(hash);
  takes_any_password_ = false;
}

// Only hashes are compared, so the time that it takes tells nothing of a password.
bool User::may_log_in(std::string_view password) const {
  return is_on_ && (takes_any_password_ || std::ranges::count(hashes_, sha256_of(password)) > 0);
}

std::optional<Denial> User::check(const Command& command, Words words) const {
  Denial furthest{Denial::Reason::command};
  for (const Selector& selector : selectors_) {
    const std::optional<Denial> denial = selector.check(command, words);
    if (!denial) return std::nullopt;
    furthest = std::max(furthest, *denial);
  }
  return furthest;
}

bool User::may_keep(const Subscriptions& subscriptions) const {
  return std::ranges::all_of(kTopicTypes, [&](TopicType type) {
    return std::ranges::all_of(subscriptions.of(type), [&](const std::string& name) {
      return std::ranges::any_of(selectors_, [&](const Selector& selector) {
        return selector.allows_channel(name, type == TopicType::pattern);
      });
    });
  });
}

bool User::may_read_every_key(const Command& command, Words words) const {
  return std::ranges::any_of(selectors_, [&](const Selector& selector) {
    return selector.allows_reading_every_key() && !selector.check(command, words);
  });
}

std::vector<std::string_view> User::flags() const {
  std::vector<std::string_view> flags{is_on_ ? "on" : "off"};
  if (takes_any_password_) flags.emplace_back("nopass");
  if (!sanitizing_.empty()) flags.emplace_back(sanitizing_);
  return flags;
}

std::string User::rules() const {
  std::string text = fmt::to_string(fmt::join(flags(), " "));
  for (const std::string& hash : hashes_) text += " #" + hash;
  return text + ' ' + permissions_;
}

}  // namespace joinery::commands
