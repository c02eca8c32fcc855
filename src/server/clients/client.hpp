#pragma once

#include "commands/command.hpp"
#include "server/clients/buffer_budget.hpp"
#include "server/clients/reply_queue.hpp"
#include "server/clients/request_parser.hpp"
#include "server/clients/request_queue.hpp"
#include "server/net/socket.hpp"
#include "server/node.hpp"

namespace joinery::server {

/// One client's connection: it runs the requests that come, and sends their replies.
class Client {
 public:
  /// `attend` asks for a call of `resume` at the end of a turn, and for that turn to come at once
  /// if it is urgent.
  Client(Connection connection, std::uint64_t id, Node& node, commands::Host& host,
         BufferBudget& budget, std::function<void(bool is_urgent)> attend);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  commands::Session& session() { return session_; }
  [[nodiscard]] commands::ConnectionState connection_state() const;

  /// Sends what has become durable, and goes on with what had to wait.
  void resume();

  /// Tries the command that waits, and returns what still stops it. If nothing does, `resume` it.
  std::optional<commands::Obstacle> retry(bool is_last);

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
  void work();
  bool run_group(std::size_t most);
  void parse_group(std::size_t most);
  void prefetch_group() const;
  bool run(commands::Words words);
  bool keep_large_reply(const commands::Command* command, std::size_t bytes);
  void flush();
  void ask_for_input();
  bool has_room_for_input();
  void count_buffers();
  void end_overdraft();
  [[nodiscard]] bool may_run() const;
  [[nodiscard]] bool is_held_back() const { return session_.wait && !session_.wait->attempt; }
  [[nodiscard]] bool is_clogged() const;
  [[nodiscard]] std::size_t session_bytes() const;
  [[nodiscard]] std::size_t backlog() const { return replies_.size() + connection_->unsent(); }

  Connection connection_;
  Node& node_;
  commands::Host& host_;
  std::function<void(bool is_urgent)> attend_;

  commands::Session session_;
  BufferBudget::Share share_;
  RequestQueue input_{connection_->inbox};
  RequestParser parser_;
  std::vector<std::string_view> words_;
  boost::container::small_vector<Request, 16> requests_;
  ReplyQueue replies_;
  commands::Reply reply_;
  std::string leaving_;
  std::size_t sending_ = 0;    // The socket keeps all of that until the last byte has left.
  std::size_t discarded_ = 0;  // What came after the connection began to end.

  // By the steady clock.
  std::chrono::steady_clock::time_point lap_;  // When the last command ended.
  Milliseconds accepted_at_;
  Milliseconds progressed_at_;  // When a byte last came or left.
  std::optional<Milliseconds> finished_at_;

  bool is_open_ = false;
  bool is_running_ = false;  // Its socket's events may come in the middle of its own script.
  bool has_authenticated_ = false;
  bool has_yielded_ = false;
  bool has_met_congestion_ = false;
  bool is_receiving_ = false;
  bool has_input_ended_ = false;
  bool is_closed_ = false;
};

}  // namespace joinery::server
