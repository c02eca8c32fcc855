#pragma once

#include "commands/shards.hpp"
#include "server/shards/shard_link.hpp"

namespace joinery::server {

/// Throws `std::invalid_argument` unless the data that the node has loaded goes with its `--shard`.
void check_shard_of_data(Node& node);

/// A node's part in a sharded cluster: its links to the other shards, and the map that it learns
/// over them.
///
/// A map from a file counts only once a member of every other shard has been heard to have the
/// same. Otherwise a shard that is being added would take a share of the slots for itself.
class NodeShards final : public commands::Shards {
 public:
  NodeShards(Loop& loop, Node& node, std::function<void()> request_turn);

  /// Call it in each turn, once the node has loaded its data. Returns whether the map has changed.
  bool resume();

  /// Changes whenever a command that waits for a slot may have to stop waiting.
  [[nodiscard]] std::uint64_t release_count() const { return releases_; }

  void publish(std::string_view channel, std::string_view message) override;
  std::string greeting(std::string_view checksum) override;
  void review() override { request_turn_(); }
  [[nodiscard]] Figures figures() const override;

 private:
  struct Other {
    std::optional<ShardLink> link;
    std::string state;  // As it last gave it; empty while the link is down.
    std::string problem;
    bool has_same_map = false;
    Milliseconds needed_at = 0;
    std::vector<std::string> visitors;  // The hosts that may have been sent to it.
  };

  [[nodiscard]] const sharding::ShardMap& known_map() const {
    return local.map().version > 0 ? local.map() : first_map_;
  }
  [[nodiscard]] std::string checksum() const;
  void keep_links(const std::string& name, const sharding::Shard& shard);
  void hear(const std::string& shard, const std::string& member, Other& other);
  [[nodiscard]] std::vector<std::string> hello(const Other& other) const;
  void make_first_map();
  void learn(const sharding::ShardMap& heard);
  void found_cluster();
  void warn_of_map();
  [[nodiscard]] std::string first_problem() const;
  [[nodiscard]] std::string find_outage() const;
  [[nodiscard]] std::string unheard_shards(bool wants_same_map) const;
  Tls tls_for_host(const std::string& host);
  bool can_store();
  [[nodiscard]] bool is_map_settled() const;

  Loop& loop_;
  Node& node_;
  std::function<void()> request_turn_;
  sharding::ShardMap first_map_;
  std::string first_text_;
  std::map<std::string, std::map<std::string, Other>> others_;
  std::map<std::string, ShardLink*> nearest_;  // Of each shard that has a member which serves.
  std::map<std::string, Tls> tls_;
  std::optional<Milliseconds> began_at_;
  Milliseconds next_review_ = 0;
  bool has_news_ = false;
  bool has_begun_serving_ = false;
  bool is_holding_ = false;
  std::string warning_;
  std::uint64_t version_seen_ = 0;
  std::uint64_t releases_ = 0;
  std::uint64_t dropped_messages_ = 0;
};

}  // namespace joinery::server
