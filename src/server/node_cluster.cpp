#include "server/node_cluster.hpp"

#include "commands/error.hpp"
#include "commands/numbers.hpp"
#include "replication/hub/hub.hpp"
#include "server/exposure.hpp"
#include "server/net/address.hpp"

#include <fmt/core.h>

#include <ranges>

namespace joinery::server {
namespace {

using commands::Error;
using commands::Obstacle;
using commands::require;
using replication::VersionVector;
using Cause = commands::QueueName::Cause;

std::string seconds_text(Milliseconds time) {
  return fmt::format("{:.3f}", static_cast<double>(time) / 1000);
}

// A token is "a:17,b:5".
VersionVector vector_in(std::string_view token) {
  constexpr const char* kInvalid = "ERR that is not a token from CRDT.TOKEN";
  require(!token.empty() && token.size() <= 1'000'000, kInvalid);
  std::map<ReplicaId, replication::Head> heads;
  for (const auto range : std::views::split(token, ',')) {
    const std::string_view part(range.begin(), range.end());
    const std::size_t colon = part.find(':');
    const std::int64_t number = commands::to_integer(part.substr(colon + 1)).value_or(-1);
    require(colon != std::string_view::npos && number >= 0, kInvalid);
    heads[part.substr(0, colon)].number = static_cast<std::uint64_t>(number);
  }
  return {heads.begin(), heads.end()};
}

std::uint64_t hash_of_writers(const VersionVector& vector) {
  std::uint64_t hash = 0;
  for (const auto& entry : vector) hash += std::hash<std::string_view>()(entry.first.name());
  return hash;
}

}  // namespace

replication::Peer NodeCluster::require_peer(const std::string& name) {
  const replication::Peer* found = ledger().peer_named(name);
  if (found == nullptr) {
    throw Error(
        fmt::format("ERR '{}' is not another member; CRDT.PEERS lists them", name.substr(0, 64)));
  }
  return *found;
}

std::vector<commands::Facts> NodeCluster::peers() {
  std::vector<commands::Facts> all;
  for (const replication::PeerStatus& status : node_.replica().peer_statuses()) {
    all.push_back({{"name", status.peer.name},
                   {"link", std::string(status.link)},
                   {"lag_batches", static_cast<std::int64_t>(status.lag_batches)},
                   {"lag_seconds", seconds_text(status.lag)},
                   {"ahead_batches", static_cast<std::int64_t>(status.lead_batches)},
                   {"silent_seconds", status.silence ? seconds_text(*status.silence) : "-1"},
                   {"clock_skew_seconds", seconds_text(status.clock_skew)},
                   {"paused", std::int64_t{status.is_paused}},
                   {"snapshot", std::int64_t{status.is_in_snapshot}},
                   {"holds_up_forgetting", std::int64_t{status.holds_up_forgetting}},
                   {"run_id", run_text(head_in(ledger().applied(), status.peer.writer).run)},
                   {"trouble", status.problem},
                   {"never_heard", std::int64_t{status.is_never_heard}}});
  }
  return all;
}

void NodeCluster::pause(const std::optional<std::string>& peer, bool is_paused) {
  if (peer) require_peer(*peer);
  node_.replica().pause(peer, is_paused);
}

commands::Cluster::Condition NodeCluster::push(const std::string& peer, Milliseconds patience) {
  if (peer == ledger().name()) return [] { return std::optional<Obstacle>(); };
  return [this, target = require_peer(peer), batches = node_.replica().push(peer, patience)] {
    return lack_at(target, batches);
  };
}

std::string NodeCluster::token() {
  std::string token = fmt::format("{}:{}", ledger().writer().name(), node_.last_batch());
  for (const auto& [writer, head] : ledger().applied()) {
    if (writer != ledger().writer()) token += fmt::format(",{}:{}", writer.name(), head.number);
  }
  return token;
}

commands::Cluster::Condition NodeCluster::arrival_of(std::string_view token) {
  return [this, batches = vector_in(token)] { return lack_here(batches); };
}

commands::Cluster::Condition NodeCluster::convergence() {
  ledger().seal();
  VersionVector all = ledger().applied();
  for (const replication::Peer& peer : ledger().peers()) {
    if (const auto* ack = node_.replica().reports().ack_of(peer.writer))
      replication::join(all, ack->durable);
  }
  return [this, all = std::move(all)] {
    std::optional<Obstacle> obstacle = lack_here(all);
    for (const replication::Peer& peer : ledger().peers()) {
      if (!obstacle) obstacle = lack_at(peer, all);
    }
    return obstacle;
  };
}

std::size_t NodeCluster::holders_of(std::uint64_t batch) {
  const VersionVector wanted{{ledger().writer(), {batch}}};
  const auto holders = static_cast<std::size_t>(std::ranges::count_if(
      ledger().peers(),
      [&](const replication::Peer& peer) { return node_.replica().is_held_by(peer, wanted); }));
  if (auto* hub = node_.replica().hub(); hub != nullptr && holders < ledger().peers().size())
    hub->ask_about(batch);
  return holders;
}

commands::Cluster::Condition NodeCluster::replication_of(std::uint64_t batch, std::size_t holders) {
  return [this, batch, holders]() -> std::optional<Obstacle> {
    if (holders_of(batch) >= holders) return std::nullopt;
    if (holders > ledger().peers().size()) return Obstacle{{Cause::few_members}, holders};
    return Obstacle{{Cause::few_holders, holders}, batch};
  };
}

// A token can name any writers, so those that are unknown share a queue until another is known.
std::optional<Obstacle> NodeCluster::lack_here(const VersionVector& batches) {
  if (!node_.replica().is_ready()) return Obstacle{{Cause::loading}};
  const VersionVector& applied = ledger().applied();
  for (const auto& [writer, head] : batches) {
    if (head.number <= replication::number_in(applied, writer)) continue;
    if (!applied.contains(writer))
      return Obstacle{{Cause::unknown_writer, hash_of_writers(applied)}};
    return Obstacle{{Cause::batch_missing, 0, std::string(writer.name())}, head.number};
  }
  return std::nullopt;
}

std::optional<Obstacle> NodeCluster::lack_at(const replication::Peer& peer,
                                             const VersionVector& batches) {
  if (node_.replica().is_held_by(peer, batches)) return std::nullopt;
  if (const auto* ack = node_.replica().reports().ack_of(peer.writer);
      ack != nullptr && node_.replica().is_held_by(peer, {})) {
    for (const auto& [writer, head] : batches) {
      if (head.number <= replication::number_in(ack->durable, writer)) continue;
      return Obstacle{
          {Cause::peer_behind, 0, fmt::format("{} {}", peer.writer.name(), writer.name())},
          head.number};
    }
  }
  return Obstacle{{Cause::peer_unheard, 0, std::string(peer.writer.name())}};
}

std::uint64_t NodeCluster::begin_backup() {
  require(ledger().homes().state().lacking.empty(),
          "ERR this node is fetching a home's keys; back up another member, or try again later");
  return node_.replica().begin_backup();
}

std::optional<std::string> NodeCluster::backup_part(std::uint64_t number) {
  const bool is_damaged = node_.storage().is_corrupt();
  if (node_.storage().failure() && !is_damaged) throw Error(node_.disk_error().value_or(""));
  replication::SnapshotStream* backup = node_.replica().backup(number);
  if (backup == nullptr) {
    throw Error(
        "ERR the backup has ended: another began, the disk failed, or it was idle for 30 seconds");
  }
  if (is_damaged) backup->include_unsynced();  // Memory is the one copy, and will never be synced.
  if (backup->is_done()) {
    node_.replica().end_backup();
    return "";
  }
  std::optional<std::string> entry = backup->next_entry();
  if (backup->has_failed()) {
    const bool is_outdated = backup->is_outdated();
    node_.replica().end_backup();
    require(!is_outdated,
            "TRYAGAIN the cluster's level or homes have changed since the backup began");
    throw Error(
        "ERR writes were made faster than the backup was read, or a snapshot was loaded; try "
        "again");
  }
  return entry;
}

void NodeCluster::require_replicating() {
  require(!node_.replica().is_halted(),
          "ERR this node has stopped replicating; run this on a member that has not");
}

void NodeCluster::add(const std::string& name, const std::string& address) {
  require_replicating();
  require(replication::is_member_name(name),
          "ERR a member's name is 1 to 64 letters, digits, '_', '-' and '.'");
  const replication::Membership* member = ledger().member_state().roster.find(name);
  require(member == nullptr || member->is_retired,
          "ERR that is a member already; to replace it, retire it first");
  require(
      ledger().member_state().roster.members.size() < replication::kMaxMembers || member != nullptr,
      "ERR a cluster can have at most 1000 names");
  if (!address.empty()) {
    const std::optional<Address> parsed = Address::parse(address);
    if (!parsed) throw Error("ERR an address is HOST:PORT, with the member's --peer-port");
    if (const auto problem = exposure(node_.options(), parsed->host))
      throw Error("ERR " + *problem);
  }
  node_.replica().add_member(name, address);
}

void NodeCluster::upgrade() {
  require_replicating();
  if (const auto objections = node_.replica().levels().upgrade())
    throw Error("ERR the level cannot rise yet: " + *objections);
}

void NodeCluster::require_top_level() {
  require(node_.replica().levels().raise_for_command(),
          "ERR this command needs level 2; once every member runs this version of Joinery, send "
          "CRDT.UPGRADE");
}

void NodeCluster::retire(const std::string& name) {
  require_replicating();
  require(name != ledger().name(), "ERR a member cannot retire itself; run this on any other");
  require_no_home_at(name);
  node_.replica().retire_member(require_peer(name).name);
}

}  // namespace joinery::server
