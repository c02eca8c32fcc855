#pragma once

#include "commands/call.hpp"
#include "server/node.hpp"

namespace joinery::server {

/// Sends one client's commands to the members that are to run them, and gives back the replies in
/// order. It keeps the session's `routing` up to date. At any time only one member owes replies.
class Forwarder {
 public:
  /// `on_news` is called when a reply may have come, there is room again, or it has failed.
  Forwarder(Node& node, commands::Host& host, commands::Session& session,
            std::function<void()> on_news)
      : node_(node), host_(host), session_(session), on_news_(std::move(on_news)) {}
  Forwarder(const Forwarder&) = delete;
  Forwarder& operator=(const Forwarder&) = delete;
  ~Forwarder() { close(); }

  void close();

  /// Returns false if the member cannot be reached, and nothing has been sent.
  bool send(const commands::Forward& forward, commands::Words words, bool drops_reply);

  /// For a client that tracks, once it has been given the reply from `next_reply`.
  void track_last_reply();

  /// A reply that was made here, and has to wait for those that are owed.
  void defer(std::string reply) { owed_.push_back({.reply = std::move(reply)}); }

  /// Valid until the next call.
  std::optional<std::string_view> next_reply();

  /// The replies that are still owed will never come.
  [[nodiscard]] bool has_failed() const;
  /// It should be given no more commands for now.
  [[nodiscard]] bool is_full() const;
  [[nodiscard]] bool may_be_blocked() const { return blocking_ > 0; }
  [[nodiscard]] std::size_t bytes() const;

  /// Ends the command that is blocked there, as `CLIENT UNBLOCK` does.
  void unblock(std::optional<std::string_view> error);

  /// The client may have gone, so its commands are to take nothing that comes later.
  void hurry();

  /// Closes the circuits that have been idle, and notes those that have closed.
  void review();

 private:
  struct Line {
    std::shared_ptr<replication::Circuit> circuit;
    std::set<std::string> scripts;  // The SHA-1s of those that it has carried.
    Milliseconds used_at = 0;
  };

  // A write that arrives before the reply may be later than what the home has read.
  struct ReadKey {
    std::string name;
    std::shared_ptr<const std::uint64_t> changes;
    std::uint64_t changes_then;
    keyspace::Db db;
    bool existed;
  };

  struct Owed {
    std::optional<std::string> reply;  // If it was made here.
    std::optional<keyspace::Prefix> flushed;
    bool may_block = false;
    bool selects = false;
    bool has_scripts = false;
    bool drops_reply = false;
    std::vector<ReadKey> read;
  };

  Line* line_to(const std::string& member);
  /// `user` is empty for a command of this member's own.
  void write(Line& line, commands::Words words, keyspace::Db db, bool is_quiet,
             std::string_view user = {}) const;
  void prepare_script(Line& line, const commands::Command& command, commands::Words words,
                      Owed& owed);
  void note_reads(const commands::Command& command, commands::Words words, keyspace::Db db,
                  Owed& owed);
  std::optional<std::string_view> read_reply();

  Node& node_;
  commands::Host& host_;
  commands::Session& session_;
  std::function<void()> on_news_;
  std::map<std::string, Line> lines_;
  std::deque<Owed> owed_;
  std::vector<ReadKey> last_read_;
  std::size_t blocking_ = 0;  // How many of `owed_` may block.
  std::optional<Milliseconds> hurried_at_;
  std::string input_;
  std::size_t read_ = 0;     // How much of `input_` has been given back.
  bool is_starved_ = false;  // The rest of `input_` has no whole reply.
  std::string deferred_;     // The last reply from `defer` that was given back.
};

}  // namespace joinery::server
