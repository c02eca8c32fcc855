#pragma once

#include "replication/hub/hub.hpp"
#include "simulator/machine.hpp"

namespace joinery::simulator {

/// A hub in memory, with what carries each member's posts to it and back.
class Broker {
 public:
  explicit Broker(std::size_t max_payload) : max_payload_(max_payload) {}

  void connect(Machine& machine);

  /// What it had sent and the hub had not yet taken is lost.
  void disconnect(Machine& machine);

  /// The member sends what it has, which is then on its way.
  void collect(Machine& machine);

  /// Each of these moves at most `limit` pieces, and returns how many.
  std::size_t upload(Machine& machine, std::size_t limit = SIZE_MAX);
  std::size_t download(Machine& machine, replication::hub::Lane lane, std::size_t limit = SIZE_MAX);
  std::size_t exchange(Machine& machine);

  /// Loses the oldest pieces, or all and their sequence. Members notice when they connect.
  void lose_oldest(std::size_t count);
  void replace();

  /// Loses or repeats one piece, and nobody is told.
  void lose(std::size_t index);
  void repeat(std::size_t index);

  [[nodiscard]] std::size_t size() const { return stream_.size(); }

  struct Traffic {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
  };
  std::map<std::string, Traffic> traffic;

 private:
  using Piece = replication::hub::Piece;
  using Lane = replication::hub::Lane;

  struct Stored {
    std::string from;
    Piece piece;
  };
  struct Session {
    std::deque<Piece> leaving;
    std::map<Lane, std::deque<std::pair<std::uint64_t, std::shared_ptr<const Stored>>>> arriving;
  };
  // What a carrier remembers for as long as its process lives.
  struct Memory {
    replication::RunId run = 0;
    std::uint64_t generation = 0;
    std::uint64_t last_status = 0;
  };

  void store(const std::shared_ptr<const Stored>& stored);
  void open(const std::string& name, Session& session, Lane lane, std::uint64_t start);

  std::size_t max_payload_;
  std::map<std::uint64_t, std::shared_ptr<const Stored>> stream_;
  std::uint64_t last_place_ = 0;
  std::uint64_t generation_ = 0;
  std::map<std::string, Session> sessions_;
  std::map<std::string, Memory> memories_;
};

}  // namespace joinery::simulator
