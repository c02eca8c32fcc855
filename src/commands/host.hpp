#pragma once

#include "commands/cluster.hpp"
#include "commands/session.hpp"
#include "keyspace/keyspace.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace joinery::commands {

class Channels;
class CommandLog;
class Monitors;
class Scripts;
class Shards;
class Tracking;
class Users;

using Fields = std::vector<std::pair<std::string, std::string>>;

/// A section of `INFO`.
struct Section {
  std::string title;
  Fields fields;
};

/// A client's socket, and the bytes that are kept for it.
struct ConnectionState {
  int descriptor = -1;
  std::size_t requests = 0;
  std::size_t replies = 0;
  std::size_t total = 0;  ///< With its transaction and its watches.
  bool is_receiving = false;
  bool is_sending = false;
};

/// What `CLIENT PAUSE` holds back.
enum class Pause : std::uint8_t { none, writes, all };

/// What commands need of the server that runs them.
class Host {
 public:
  virtual ~Host() = default;

  /// The error for a command with these traits, if such cannot run now.
  virtual std::optional<std::string> refusal(unsigned traits) = 0;

  /// Whether `must_wait` may be true. It is asked before every command.
  [[nodiscard]] virtual bool has_held_keys() const = 0;

  /// Whether a command on this key has to wait for background work. With no key, it is a command
  /// that may touch any key of the database.
  virtual bool must_wait(keyspace::Db db, std::optional<std::string_view> key) = 0;

  /// Changes whenever `must_wait` may have turned false, or a `Command::is_prepared` true. Only
  /// then are they asked again.
  [[nodiscard]] virtual std::uint64_t release_count() const = 0;

  /// The limit on a request, and so on a string and on a transaction.
  [[nodiscard]] virtual std::size_t max_request() const = 0;

  virtual Users& users() = 0;

  /// From and to `--acl-file`. Each throws `Error`, and then has changed nothing.
  virtual void load_users() = 0;
  virtual void save_users() = 0;

  virtual std::vector<Section> info() = 0;

  virtual Fields settings() = 0;

  /// Each throws `Error`, and then has changed nothing. The names are in lower case.
  virtual void change_settings(const Fields& values) = 0;
  virtual void rewrite_settings() = 0;

  virtual void reset_statistics() = 0;
  virtual CommandLog& command_log() = 0;
  virtual Monitors& monitors() = 0;
  virtual Tracking& tracking() = 0;
  virtual Cluster& cluster() = 0;
  /// Null without `--shard`.
  [[nodiscard]] Shards* shards() const { return shards_; }
  virtual Channels& channels() = 0;
  virtual void log(bool is_warning, std::string text) = 0;

  /// Unlike the keyspace's time, it goes on during a command.
  virtual keyspace::Nanoseconds wall_time() = 0;

  virtual Scripts& scripts() = 0;

  /// From the middle of a script: refuses what the other clients have sent, with `BUSY`, or runs it
  /// if it is `kAnsweredWhileBusy`. Nothing else happens to the keyspace or its batch. Returns
  /// false if the server is to stop.
  virtual bool answer_while_busy() = 0;

  virtual std::vector<Session*> sessions() = 0;

  /// Null if it has gone.
  virtual Session* find_session(std::uint64_t id) = 0;

  /// Ends its subscriptions, its tracking and its `MONITOR`.
  virtual void stop_pushing_to(Session& session) = 0;

  /// While one lasts, another can only make it longer or stricter. `none` ends it.
  virtual void pause(Pause what, Milliseconds time) = 0;
  [[nodiscard]] Pause paused() const { return paused_; }

  virtual ConnectionState connection_of(const Session& session) = 0;

  /// Closes another client's connection.
  virtual void disconnect(const Session& session) = 0;

  /// Ends a client's blocking command as if it had timed out, or with this error. Returns false if
  /// it has none.
  virtual bool unblock(std::uint64_t client, std::optional<std::string_view> error) = 0;

  virtual void request_checkpoint() = 0;
  virtual Milliseconds last_checkpoint() = 0;
  virtual void shut_down() = 0;

 protected:
  // These are asked before every command.
  Pause paused_ = Pause::none;
  Shards* shards_ = nullptr;
};

}  // namespace joinery::commands
