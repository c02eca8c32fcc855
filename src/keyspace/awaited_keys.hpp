#pragma once

#include "keyspace/delta.hpp"
#include "keyspace/table.hpp"

#include <unordered_map>

namespace joinery::keyspace {

/// Notes the changes to keys that clients are blocked on.
class AwaitedKeys {
 public:
  /// Stands for a key in a database, and very rarely for another too.
  using Token = std::uint64_t;

  static Token token_of(Db db, Hash key) { return key + db; }

  void add(Token key) { is_listed_.try_emplace(key); }
  void remove(Token key) { is_listed_.erase(key); }

  void touch(Token key) {
    if (is_listed_.empty()) return;
    const auto found = is_listed_.find(key);
    if (found != is_listed_.end() && !std::exchange(found->second, true)) changed_.push_back(key);
  }

  [[nodiscard]] bool have_changed() const { return !changed_.empty(); }

  /// In the order of their first changes since the last call.
  std::vector<Token> take_changed() {
    for (const Token key : changed_) {
      if (const auto found = is_listed_.find(key); found != is_listed_.end()) found->second = false;
    }
    return std::exchange(changed_, {});
  }

 private:
  std::unordered_map<Token, bool> is_listed_;  // In `changed_`.
  std::vector<Token> changed_;
};

}  // namespace joinery::keyspace
