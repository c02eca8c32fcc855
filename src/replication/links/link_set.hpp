#pragma once

#include "replication/links/link.hpp"
#include "replication/peer_status.hpp"

#include <list>

namespace joinery::replication {

/// All of a replica's links. It keeps one to each peer, decides whose batches have to be relayed,
/// and logs links as they come and go.
class LinkSet {
 public:
  explicit LinkSet(Core& core) : core_(core) {}

  /// Gives each peer a moment to link before its batches are relayed.
  void start();

  Link& open(std::string dialed);
  void close(Link& link, std::string cause);
  void note_problem(const std::string& peer, const std::string& problem);

  void review();

  /// Goes on with the entries that wait in links.
  void work();
  [[nodiscard]] bool has_arrivals() const;

  [[nodiscard]] bool is_up(const std::string& peer) const;
  [[nodiscard]] bool is_silent(const std::string& peer) const;

  /// Fills in what depends on how the peer is reached.
  void describe(PeerStatus& status) const;

 private:
  struct Record {
    std::optional<Milliseconds> last_up;  // In listening time.
    std::optional<Link::State> logged;    // `up` or `silent`, while the log says so.
    std::string problem;                  // The last that was logged, until it is up again.
  };

  [[nodiscard]] const Link* find(const std::string& peer) const;
  Link& keep_one(Link& older, Link& newer) const;
  void record(const Link& link);

  Core& core_;
  std::set<ReplicaId> linked_writers_;
  std::list<Link> links_;
  std::map<std::string, Record> records_;
};

}  // namespace joinery::replication
