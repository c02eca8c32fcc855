#pragma once

#include "commands/command.hpp"
#include "server/clients/buffer_budget.hpp"
#include "server/clients/reply_queue.hpp"
#include "server/clients/request_parser.hpp"
#include "server/clients/request_queue.hpp"
#include "server/net/socket.hpp"
#include "server/tunnels/forwarder.hpp"

namespace joinery::server {

/// One client's connection: it runs the requests that come, and sends their replies. A *guest* is
/// another member's client, whose commands come through a tunnel.
class Client final : public commands::Mailbox {
 public:
  /// What it asks of its owner.
  struct Owner {
    /// Asks for a call of `resume` at the end of a turn, and for that turn to come at once if it is
    /// urgent.
    std::function<void(bool is_urgent)> attend;
    /// Its command has just blocked, or a key has changed that others are blocked on.
    std::function<void()> review_blocked;
  };

  Client(Connection connection, std::uint64_t id, Node& node, commands::Host& host,
         BufferBudget& budget, Owner owner, bool is_guest);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  commands::Session& session() { return session_; }
  [[nodiscard]] commands::ConnectionState connection_state() const;

  void take_options() { reply_.set_limit(max_reply(node_.options())); }

  /// Sends what has become durable, and goes on with what had to wait.
  void resume();

  /// Tries the command that waits, and returns what still stops it. If nothing does, `resume` it.
  std::optional<commands::Obstacle> retry(bool is_last);

  /// Tries the command that is blocked, on its key with that index. Returns whether it has ended.
  bool serve_blocked(std::size_t index);
  /// Ends that command as if it had timed out, or with this error.
  void unblock(std::optional<std::string_view> error);

  /// The same for one that is blocked at another member. Returns false if it has none.
  bool unblock_elsewhere(std::optional<std::string_view> error);
  /// Ends the connection if the keys that it is blocked on are no longer served here, and says so.
  bool end_if_displaced();

  void deliver(std::string_view message) override;
  /// It has been closed for not reading its messages.
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }

  /// It has used up its share of time, or its next write has met a congested disk, and it has more
  /// to run.
  [[nodiscard]] bool has_yielded() const { return has_yielded_; }
  [[nodiscard]] bool waits_to_write() const { return has_met_congestion_ && node_.is_congested(); }
  [[nodiscard]] bool holds_replies() const { return replies_.is_holding(); }

  /// The writes that it is waiting for will never be durable.
  void fail_held_replies(std::string_view error);

  /// Sends this, and then ends.
  void turn_away(std::string_view error);

  /// Closes it if it has overstayed one of its limits. Call it every second or so.
  void review();

  /// It holds much of the budget for buffers, and has been neither sending nor reading.
  [[nodiscard]] bool is_hoarding() const;
  [[nodiscard]] std::size_t buffered_bytes() const { return share_.bytes(); }

  /// It has sent its last reply, and is to be closed at this time, sooner than by `review`.
  [[nodiscard]] std::optional<Milliseconds> closing_time() const;

  /// It runs no more requests, here or elsewhere. Its replies so far still leave.
  void end();
  void close();
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  [[nodiscard]] bool has_unsent_replies() const { return !is_closed_ && backlog() > 0; }

 private:
  // Where a request that has been parsed ends, in the words and in the input.
  struct Request {
    std::size_t words_end;
    std::size_t size;
  };

  void on_received();
  void on_sent();
  void on_ended(bool is_broken);
  void work();
  bool run_group(std::size_t most);
  void parse_group(std::size_t most);
  void prefetch_group() const;
  bool run(commands::Words words);
  bool keep_large_reply(const commands::Command* command, std::size_t bytes);
  bool forward(commands::Words words);
  void take_forwarded_replies();
  bool open_envelope(commands::Words& words);
  void finish_reply(bool waits_for_disk);
  void queue_reply(bool waits_for_disk);
  void end_block();
  void flush();
  void ask_for_input();
  bool has_room_for_input();
  void count_buffers();
  void end_overdraft();
  [[nodiscard]] bool may_run() const;
  [[nodiscard]] bool is_waiting() const {
    return session_.wait || session_.block || session_.routing.waits_for_tunnel ||
           (forwarder_ && forwarder_->is_full());
  }
  [[nodiscard]] bool is_owed_replies() const { return !session_.routing.tunnel.empty(); }
  [[nodiscard]] bool is_held_back() const { return session_.wait && !session_.wait->attempt; }
  [[nodiscard]] bool is_clogged() const;
  [[nodiscard]] std::size_t session_bytes() const;
  [[nodiscard]] std::size_t backlog() const { return replies_.size() + unsent(); }
  [[nodiscard]] std::size_t unsent() const { return is_deaf_ ? 0 : connection_->unsent(); }

  Connection connection_;
  Node& node_;
  commands::Host& host_;
  Owner owner_;

  commands::Session session_;
  BufferBudget::Share share_;
  RequestQueue input_{connection_->inbox};
  RequestParser parser_;
  std::vector<std::string_view> words_;
  boost::container::small_vector<Request, 16> requests_;
  ReplyQueue replies_;
  commands::Reply reply_;
  std::string own_messages_;  // Those that came in the middle of a reply.
  std::optional<Forwarder> forwarder_;
  std::string leaving_;
  std::size_t sending_ = 0;    // The socket keeps all of that until the last byte has left.
  std::size_t discarded_ = 0;  // What came after the connection began to end.

  // By the steady clock.
  std::chrono::steady_clock::time_point lap_;  // When the last command ended.
  Milliseconds accepted_at_;
  Milliseconds progressed_at_;  // When a byte last came or left.
  std::optional<Milliseconds> finished_at_;

  std::string guest_rules_;  // From which a guest's user was made.
  bool is_quiet_ = false;    // The command gets no reply.
  bool is_open_ = false;
  bool is_running_ = false;  // Its socket's events may come in the middle of its own script.
  bool has_authenticated_ = false;
  bool has_yielded_ = false;
  bool has_met_congestion_ = false;
  bool is_receiving_ = false;
  bool has_input_ended_ = false;
  bool is_deaf_ = false;  // It has gone, and its replies are dropped.
  bool has_overflowed_ = false;
  bool is_closed_ = false;
};

}  // namespace joinery::server
