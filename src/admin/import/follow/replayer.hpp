#pragma once

#include "admin/import/follow/position.hpp"
#include "admin/import/requests.hpp"

#include <deque>

namespace joinery::admin {

/// Sends commands to a Joinery in transactions, each of which also stores the import's position.
/// One runs only if the last did, so several can be on their way.
class Replayer {
 public:
  /// For a command that has failed, while the rest of its transaction ran.
  using OnFailure = std::function<void(int db, RedisClient::Words, const std::string& error)>;

  /// Reads the position that the target has for that source.
  Replayer(const Target& target, std::string source, OnFailure on_failure);

  /// It covers all that has been added. Move it on after each `add`.
  FollowPosition position;

  /// Commits, if the open transaction would be too long with these words.
  void make_room(RedisClient::Words words);
  void add(int db, RedisClient::Words words);

  /// For a command that need not be in one transaction with the last.
  void add_apart(int db, RedisClient::Words words) {
    make_room(words);
    add(db, words);
  }

  /// Sends what has been added, with the position.
  void commit();
  /// The same, and then waits until the target has all of it.
  void finish();

  /// The last position that the target is known to have.
  [[nodiscard]] const FollowPosition& applied() const { return applied_; }

  [[nodiscard]] bool had_position() const { return had_position_; }

  /// To be used only after `finish`.
  Endpoint& target() { return target_; }
  Requests& requests() { return requests_; }

 private:
  struct Transaction {
    std::string requests;
    std::size_t count = 0;
    FollowPosition position;
  };

  void append(RedisClient::Words words);
  void await_oldest();
  void report(const Transaction& transaction, const std::vector<Answer>& steps) const;

  Endpoint target_;
  Requests requests_{target_};
  std::string source_;
  OnFailure on_failure_;
  std::string sent_position_;
  FollowPosition applied_;
  bool had_position_ = !sent_position_.empty();

  Transaction open_;
  std::uint64_t open_size_ = 0;
  int open_db_ = -1;
  std::deque<Transaction> sent_;
};

}  // namespace joinery::admin
