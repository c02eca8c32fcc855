#pragma once

#include "commands/cluster.hpp"
#include "server/node.hpp"

namespace joinery::server {

/// Answers the commands on the cluster from a node's replica.
class NodeCluster final : public commands::Cluster {
 public:
  explicit NodeCluster(Node& node) : node_(node) {}

  std::vector<commands::Facts> peers() override;
  void pause(const std::optional<std::string>& peer, bool is_paused) override;
  Condition push(const std::string& peer, Milliseconds patience) override;
  std::string token() override;
  Condition arrival_of(std::string_view token) override;
  Condition convergence() override;
  std::size_t holders_of(std::uint64_t batch) override;
  Condition replication_of(std::uint64_t batch, std::size_t holders) override;
  std::uint64_t begin_backup() override;
  std::optional<std::string> backup_part(std::uint64_t number) override;
  void add(const std::string& name, const std::string& address) override;
  void retire(const std::string& name) override;
  std::vector<commands::Facts> homes() override;
  std::optional<std::string> maker_of(const HomeChange& change) override;
  std::function<bool()> make(const HomeChange& change) override;
  void upgrade() override;
  void require_top_level() override;

 private:
  replication::Ledger& ledger() { return node_.replica().ledger(); }
  replication::Peer require_peer(const std::string& name);
  void require_replicating();
  void require_no_home_at(const std::string& name);

  // Each gives nothing if all those batches are held.
  std::optional<commands::Obstacle> lack_here(const replication::VersionVector& batches);
  std::optional<commands::Obstacle> lack_at(const replication::Peer& peer,
                                            const replication::VersionVector& batches);

  Node& node_;
};

}  // namespace joinery::server
