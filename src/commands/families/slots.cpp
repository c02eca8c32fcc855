// CLUSTER, by which Redis Cluster's clients find the shards.

#include "commands/digests.hpp"
#include "commands/slot_routing.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

using sharding::ranges_of;

std::string node_id(const std::string& shard, const std::string& member) {
  return sha1_of(shard + ' ' + member);
}

// A client sees each shard as one primary with no replicas, or it would use the other sites too.
struct ShownNode {
  std::string id;
  Destination at;
  sharding::HashSlots slots;
};

std::vector<ShownNode> nodes_for(const Call& call) {
  Shards& shards = shards_of(call);
  if (!shards.outage.empty()) throw Error("CLUSTERDOWN " + shards.outage);
  note_client_host(call);
  std::vector<ShownNode> nodes;
  for (const auto& [name, shard] : shards.local.map().shards) {
    const Destination at = Destination::of(shards, call.session, name);
    nodes.push_back({node_id(name, at.member), at, shard.slots});
  }
  return nodes;
}

std::string own_id(const Call& call) {
  const Shards& shards = shards_of(call);
  return node_id(shards.local.name(), shards.site);
}

void describe_slots(Call& call) {
  const std::vector<ShownNode> nodes = nodes_for(call);
  std::map<std::pair<std::size_t, std::size_t>, const ShownNode*> ranges;
  for (const ShownNode& node : nodes) {
    for (const auto& range : ranges_of(node.slots)) ranges[range] = &node;
  }
  Reply& reply = call.reply;
  reply.array(ranges.size());
  for (const auto& [range, node] : ranges) {
    reply.array(3);
    reply.integer(range.first);
    reply.integer(range.second);
    reply.array(4);
    reply.bulk(node->at.host);
    reply.integer(node->at.port);
    reply.bulk(node->id);
    reply.map(0);
  }
}

void describe_shards(Call& call) {
  const std::vector<ShownNode> nodes = nodes_for(call);
  Reply& reply = call.reply;
  reply.array(nodes.size());
  for (const ShownNode& node : nodes) {
    const auto ranges = ranges_of(node.slots);
    reply.map(2);
    reply.bulk("slots");
    reply.array(2 * ranges.size());
    for (const auto& [first, last] : ranges) {
      reply.integer(first);
      reply.integer(last);
    }
    reply.bulk("nodes");
    reply_with_facts(reply, std::vector<Facts>{{{"id", node.id},
                                                {"port", std::int64_t{node.at.port}},
                                                {"ip", node.at.host},
                                                {"endpoint", node.at.host},
                                                {"role", "master"},
                                                {"replication-offset", std::int64_t{0}},
                                                {"health", "online"}}});
  }
}

void describe_nodes(Call& call) {
  std::vector<ShownNode> nodes = nodes_for(call);
  const std::string self = own_id(call);
  if (std::ranges::count(nodes, self, &ShownNode::id) == 0)
    nodes.push_back({self, Destination::at(shards_of(call).site, call.session.local_address)});
  std::string text;
  for (const ShownNode& node : nodes) {
    std::string slots = node.slots.any() ? ' ' + sharding::slots_text(node.slots) : "";
    std::ranges::replace(slots, ',', ' ');
    text += fmt::format("{} {}:{}@0 {}master - 0 0 {} connected{}\n", node.id, node.at.host,
                        node.at.port, node.id == self ? "myself," : "",
                        shards_of(call).local.map().version, slots);
  }
  call.reply.verbatim(text);
}

void describe_cluster(Call& call) {
  const Shards& shards = shards_of(call);
  const sharding::ShardMap& map = shards.local.map();
  const sharding::Directions served = shards.guide.directions(map);
  std::size_t assigned = 0;
  std::size_t failed = 0;
  std::size_t size = 0;
  for (const auto& [name, shard] : map.shards) {
    assigned += shard.slots.count();
    if (!served.contains(name)) failed += shard.slots.count();
    if (shard.slots.any()) ++size;
  }
  // Clients give up on a cluster that has failed, and here the other shards would still serve them.
  call.reply.verbatim(
      fmt::format("cluster_state:{0}\r\ncluster_slots_assigned:{1}\r\ncluster_slots_ok:{2}\r\n"
                  "cluster_slots_pfail:0\r\ncluster_slots_fail:{3}\r\ncluster_known_nodes:{4}\r\n"
                  "cluster_size:{5}\r\ncluster_current_epoch:{6}\r\ncluster_my_epoch:{6}\r\n",
                  shards.outage.empty() ? "ok" : "fail", assigned, assigned - failed, failed,
                  map.shards.size(), size, map.version));
}

void find_slot(Call& call) {
  shards_of(call);
  call.reply.integer(keyspace::hash_slot_of(call[2]));
}

void visit_slot(const Call& call, std::int64_t slot, keyspace::SlotIndex::Visitor visit) {
  call.keyspace.visit_slots(sharding::HashSlots().set(static_cast<std::size_t>(slot)),
                            {static_cast<std::size_t>(slot), 0}, [&](std::string_view key) {
                              return !call.keyspace.key(0, key).exists() || visit(key);
                            });
}

bool is_slot(std::int64_t number) {
  return number >= 0 && std::cmp_less(number, keyspace::kHashSlots);
}

void count_in_slot(Call& call) {
  shards_of(call);
  require(is_slot(call.integer(2)), "ERR Invalid slot");
  std::size_t count = 0;
  visit_slot(call, call.integer(2), [&](std::string_view) { return ++count > 0; });
  call.reply.integer(count);
}

void list_in_slot(Call& call) {
  shards_of(call);
  const std::int64_t slot = call.integer(2);
  const std::int64_t most = call.integer(3);
  require(is_slot(slot) && most >= 0, "ERR Invalid slot or number of keys");
  std::vector<std::string_view> keys;
  visit_slot(call, slot, [&](std::string_view key) {
    if (std::ssize(keys) < most) keys.push_back(key);
    return std::ssize(keys) < most;
  });
  call.reply.list(keys);
}

// No slot is ever served by two shards, so no client is told to ask.
void accept_asking(Call& call) {
  shards_of(call);
  call.reply.ok();
}

bool prepare_slot_index(const Preparation& use) {
  return !sharding::LocalShard::name_in(use.keyspace) ||
         (use.keyspace.prepare_slots() && !use.keyspace.has_held_keys());
}

}  // namespace

Family slot_commands() {
  constexpr unsigned kDescribes = kAfterLoading | kStale;
  static constexpr auto kCommands = std::to_array<Command>({
      {"asking", 1, accept_asking, kAfterLoading | kFast, {}, nullptr, Category::connection},
      {"cluster", -2, list_subcommands},
      {"cluster|countkeysinslot", 3, count_in_slot, kDescribes, {}, prepare_slot_index},
      {"cluster|getkeysinslot", 4, list_in_slot, kDescribes, {}, prepare_slot_index},
      {"cluster|help", 2, list_subcommands},
      {"cluster|info", 2, describe_cluster, kDescribes},
      {"cluster|keyslot", 3, find_slot, kDescribes},
      {"cluster|myid", 2, [](Call& call) { call.reply.bulk(own_id(call)); }, kDescribes},
      {"cluster|nodes", 2, describe_nodes, kDescribes},
      {"cluster|shards", 2, describe_shards, kDescribes},
      {"cluster|slots", 2, describe_slots, kDescribes},
  });
  return {kCommands};
}

}  // namespace joinery::commands
