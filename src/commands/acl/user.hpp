#pragma once

#include "commands/acl/selector.hpp"

namespace joinery::commands {

/// One of Redis's ACL users. A new one is off, and may do nothing.
class User {
 public:
  explicit User(std::string name) : name_(std::move(name)) {}

  /// A selector may be spread over several words. Throws `BadRule`, and changes nothing; its text
  /// then names the rule.
  void apply(Words rules);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_on() const { return is_on_; }
  [[nodiscard]] bool takes_any_password() const { return takes_any_password_; }
  [[nodiscard]] bool may_log_in(std::string_view password) const;

  /// Then `check` need not be asked.
  [[nodiscard]] bool may_do_anything() const { return may_do_anything_; }

  /// One selector has to allow all of the command.
  [[nodiscard]] std::optional<Denial> check(const Command& command, Words words) const;
  [[nodiscard]] bool may_keep(const Subscriptions& subscriptions) const;

  /// For a command that reads keys which its words do not name.
  [[nodiscard]] bool may_read_every_key(const Command& command, Words words) const;

  [[nodiscard]] std::vector<std::string_view> flags() const;
  [[nodiscard]] const std::vector<std::string>& password_hashes() const { return hashes_; }

  /// The first has the rules that are not in parentheses.
  [[nodiscard]] const std::vector<Selector>& selectors() const { return selectors_; }

  /// Rules that would give the same user, and those of them that say what it may do.
  [[nodiscard]] std::string rules() const;
  [[nodiscard]] const std::string& permissions() const { return permissions_; }

 private:
  void apply_one(std::string_view rule);
  void apply_to_passwords(std::string_view rule);

  std::string name_;
  bool is_on_ = false;
  bool takes_any_password_ = false;
  std::string sanitizing_;  // A flag that Redis's files have, and that means nothing here.
  std::vector<std::string> hashes_;
  std::vector<Selector> selectors_{1};
  std::string permissions_ = selectors_[0].rules();
  bool may_do_anything_ = false;
};

/// For another member's client: from its user's name and permissions, between spaces. With none, it
/// may do anything. Throws `BadRule`.
std::shared_ptr<const User> guest_user(std::string_view description);

/// At spaces and tabs.
std::vector<std::string_view> rule_words(std::string_view line);

}  // namespace joinery::commands
