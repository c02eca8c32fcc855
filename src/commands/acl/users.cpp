#include "commands/acl/users.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxUsers = 100'000;
constexpr std::size_t kMaxLoggedText = 1024;

void require_user_name(std::string_view name) {
  const auto is_blank = [](unsigned char c) { return c == 0 || std::isspace(c) != 0; };
  if (name.empty() || std::ranges::any_of(name, is_blank)) {
    throw BadRule("Usernames can't contain spaces or null characters");
  }
}

User user_in_line(const std::vector<std::string_view>& words) {
  if (words.size() < 2 || lower_case(words[0]) != "user") {
    throw BadRule("a line has to be: user NAME RULE...");
  }
  require_user_name(words[1]);
  User user{std::string(words[1])};
  try {
    user.apply(std::span(words).subspan(2));
  } catch (const BadRule& error) {
    // The log must not quote what may be a password, or a part of one.
    const std::string_view text = error.what();
    const std::size_t rule = text.find('\'') + 1;
    if (text.find_first_of("+-~%&(", rule) == rule) throw;
    throw BadRule(fmt::format("a rule of {} is not valid{}", user.name(),
                              text.substr(std::min(text.rfind("': ") + 1, text.size()))));
  }
  return user;
}

}  // namespace

void DenialLog::add(Entry entry, Denial::Reason reason) {
  constexpr std::size_t kCompared = 10;
  constexpr Milliseconds kAlikeWithin = 60'000;
  ++totals.at(static_cast<std::size_t>(reason));
  for (std::string* text : {&entry.object, &entry.user})
    text->resize(std::min(text->size(), kMaxLoggedText));
  const auto key_of = [](const Entry& each) {
    return std::tie(each.reason, each.context, each.object, each.user);
  };
  const auto end =
      entries_.begin() + static_cast<std::ptrdiff_t>(std::min(kCompared, entries_.size()));
  const auto alike = std::find_if(entries_.begin(), end, [&](const Entry& other) {
    return key_of(other) == key_of(entry) && entry.at - other.at <= kAlikeWithin;
  });
  if (alike != end) {
    entry.count += alike->count;
    entries_.erase(alike);
  }
  entries_.push_front(std::move(entry));
  if (entries_.size() > limit_) entries_.resize(limit_);
}

Users::Users() { change("default", rule_words("on nopass ~* &* +@all")); }

std::shared_ptr<const User> Users::find(std::string_view name) const {
  const auto found = all_.find(name);
  return found == all_.end() ? nullptr : found->second;
}

bool Users::is_open() const {
  const std::shared_ptr<const User> user = default_user();
  return user->is_on() && user->takes_any_password();
}

void Users::change(std::string_view name, Words rules) {
  require_user_name(name);
  if (const auto found = all_.find(name); found != all_.end()) {
    found->second->apply(rules);
    return;
  }
  if (all_.size() == kMaxUsers) throw BadRule("There can be at most 100000 users");
  auto user = std::make_shared<User>(std::string(name));
  user->apply(rules);
  all_.emplace(name, std::move(user));
}

bool Users::remove(std::string_view name) { return all_.erase(std::string(name)) > 0; }

void Users::set_default_password(std::string_view password) {
  const std::string rule = password.empty() ? "nopass" : ">" + std::string(password);
  change("default", std::array<std::string_view, 2>{"resetpass", rule});
}

bool Users::load(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find('\0') != std::string_view::npos)
    throw BadRule("is not text in UTF-8; save it as that");
  ByName loaded;
  std::size_t number = 0;
  for (const auto line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    ++number;
    const std::vector<std::string_view> words = rule_words({line.data(), line.size()});
    if (words.empty() || words[0].starts_with('#')) continue;
    try {
      auto user = std::make_shared<User>(user_in_line(words));
      if (!loaded.emplace(user->name(), user).second)
        throw BadRule(user->name() + " is given twice");
      if (loaded.size() >= kMaxUsers) throw BadRule("there can be at most 100000 users");
    } catch (const BadRule& error) {
      throw BadRule(fmt::format("line {}: {}", number, error.what()));
    }
  }
  const bool has_default = !loaded.emplace("default", all_.at("default")).second;
  for (auto& [name, user] : loaded) {
    const auto before = all_.find(name);
    if (before == all_.end() || before->second == user) continue;
    *before->second = std::move(*user);
    user = before->second;
  }
  all_ = std::move(loaded);
  return has_default;
}

std::vector<std::string> Users::lines() const {
  std::vector<std::string> lines;
  for (const auto& [name, user] : all_)
    lines.push_back(fmt::format("user {} {}", name, user->rules()));
  return lines;
}

void end_revoked_sessions(Host& host, Session* caller) {
  for (Session* session : host.sessions()) {
    if (session->is_guest) continue;
    const User& user = *session->user;
    if (host.users().find(user.name()) == session->user && user.may_keep(session->subscriptions))
      continue;
    session->is_ending = true;
    if (session != caller) host.disconnect(*session);
  }
}

}  // namespace joinery::commands
