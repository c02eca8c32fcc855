#pragma once

#include "server/clients/blocked_queues.hpp"
#include "server/clients/client.hpp"
#include "server/clients/wait_queues.hpp"
#include "server/net/loop.hpp"

#include <list>
#include <map>

namespace joinery::server {

/// Accepts clients, and resumes each when what it waits for has come. A turn takes no time for the
/// clients that it does not resume.
class Clients {
 public:
  /// `request_turn` asks for a call of `resume` soon. Throws `std::invalid_argument` if it cannot
  /// listen.
  Clients(Loop& loop, Node& node, commands::Host& host, std::function<void()> request_turn);

  /// For a circuit that another member has opened. That member's limit on clients is the one that
  /// counts.
  void accept_guest(const std::string& caller, std::shared_ptr<replication::Circuit> circuit);

  void resume();

  /// After the shard map has changed: has the blocked clients looked at again.
  void review_slots();

  /// After the options have changed.
  void take_options();

  /// The one part of `resume` that is needed while the node loads, when no turn ends.
  void drop_closed();

  /// Applies the limits on time. Call it every second or so.
  void review();

  void fail_held_replies(std::string_view error);

  /// No more requests are run. Their replies so far still leave.
  void end_all();
  [[nodiscard]] bool have_unsent_replies() const;

  std::vector<commands::Session*> sessions();
  commands::Session* find(std::uint64_t id) {
    const auto found = all_.find(id);
    return found == all_.end() || found->second->client->is_closed()
               ? nullptr
               : &found->second->client->session();
  }
  [[nodiscard]] commands::ConnectionState connection_of(std::uint64_t id) const {
    return all_.at(id)->client->connection_state();
  }
  void disconnect(std::uint64_t id) { all_.at(id)->client->close(); }

  /// As `Host::unblock`.
  bool unblock(std::uint64_t id, std::optional<std::string_view> error);

  /// How many wait for the disk, or for the end of the turn.
  [[nodiscard]] std::size_t waiting() const { return ready_.size() + syncing_.size(); }

  /// How many have a command that waits.
  [[nodiscard]] std::size_t blocked() const { return waiters_.size() + blocked_.size(); }

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] std::size_t guests() const { return guests_; }
  [[nodiscard]] std::uint64_t accepted() const { return last_id_; }
  [[nodiscard]] std::uint64_t rejected() const { return rejected_; }
  [[nodiscard]] std::uint64_t evicted() const { return evicted_; }
  [[nodiscard]] std::uint64_t overflowed() const { return overflowed_; }
  [[nodiscard]] std::size_t buffered_bytes() const { return budget_.used(); }

 private:
  struct Connected;
  using List = std::list<Connected>;

  struct Connected {
    std::unique_ptr<Client> client;
    List* list;
    bool is_ending = false;
    bool is_guest = false;
    bool is_queued = false;  // In `waiters_`, whichever list it is in.
  };

  void accept(Connection connection);
  Client& add(Connection connection, bool is_guest);
  void end_displaced();
  void attend(List::iterator connected, bool is_urgent);
  void resume_listed();
  void drop(List::iterator connected);
  void serve_waiters();
  void review_blocked(Client& client);
  void serve_blocked();
  [[nodiscard]] Milliseconds deadline_after(Milliseconds patience) const;
  void evict_hoarders();
  static void move_to(List& list, List::iterator connected);
  static void move_all_to(List& list, List& from);

  Loop& loop_;
  Node& node_;
  commands::Host& host_;
  std::function<void()> request_turn_;
  BufferBudget budget_;
  std::map<std::uint64_t, List::iterator> all_;

  // Each client is in one of these.
  List idle_;      // Until its socket has news, or its queue lets it go.
  List ready_;     // Until the end of the turn.
  List resuming_;  // Until its place in this turn.
  List syncing_;   // Until the disk has made progress.
  List closing_;   // Until its `closing_time`.

  WaitQueues waiters_;
  BlockedQueues blocked_{node_.keyspace()};
  Position durable_seen_ = 0;
  std::uint64_t clearances_seen_ = 0;
  std::uint64_t route_changes_seen_ = 0;
  bool was_congested_ = false;
  std::uint64_t releases_seen_ = 0;
  std::uint64_t last_id_ = 0;
  std::uint64_t rejected_ = 0;
  std::uint64_t evicted_ = 0;
  std::uint64_t overflowed_ = 0;
  // Neither counts against the limit on clients. A guest is never among those that are ending.
  std::size_t ending_ = 0;
  std::size_t guests_ = 0;
  bool is_ending_ = false;
};

}  // namespace joinery::server
