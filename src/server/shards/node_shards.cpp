#include "server/shards/node_shards.hpp"

#include "commands/slot_routing.hpp"
#include "keyspace/digest.hpp"
#include "server/log.hpp"
#include "server/monitoring/metrics.hpp"

namespace joinery::server {
namespace {

using sharding::Greeting;
using sharding::ShardMap;

constexpr Milliseconds kShardReviewInterval = 50;
// After a start, it waits this long at most to hear of a newer map.
constexpr Milliseconds kTimeToHearShards = 3000;
// A member that has stood in for a nearer one is told for this long to send the visitors back.
constexpr Milliseconds kTimeToSendHome = 300'000;

void check_first_map(Node& node) {
  const Options& options = node.options();
  if (options.shard.map.empty()) {
    if (options.join) return;
    throw std::invalid_argument("--shard needs --shard-map, at a member's first start");
  }
  const ShardMap map = ShardMap::read(options.shard.map);
  const auto own = map.shards.find(options.shard.name);
  if (options.join || node.replica().ledger().is_taking_snapshot()) return;
  if (own != map.shards.end() && !own->second.members.contains(options.name)) {
    throw std::invalid_argument(fmt::format("--shard-map: shard {} has no member named {}",
                                            options.shard.name, options.name));
  }
  const std::size_t keys = node.keyspace().statistics().keys;
  if (keys > node.keyspace().statistics(0).keys) {
    throw std::invalid_argument(
        "a shard has only database 0, and this node has keys in others; move or delete those");
  }
  if (keys > 0 && !map.slots_of(options.shard.name).all()) {
    throw std::invalid_argument(
        "this node has keys, so it can only become the first shard: start it with a map that has "
        "no other, and then add those with joinery reshard");
  }
}

void check_map_after_restore(const Options& options, const ShardMap& restored) {
  if (options.shard.map.empty())
    throw std::invalid_argument(
        "a restored shard needs --shard-map, which says where the shards are now");
  const ShardMap given = ShardMap::read(options.shard.map);
  for (const auto& [name, shard] : restored.shards) {
    if (shard.slots.any() && !given.shards.contains(name))
      throw std::invalid_argument("--shard-map: the backup has a shard " + name +
                                  ", and this lacks it");
  }
}

void check_none_is_left_out(const Options& options, const ShardMap& stored) {
  const std::vector<std::string>& running = options.shard.run_together;
  if (running.empty()) return;
  const std::filesystem::path site = std::filesystem::path(options.dir).parent_path();
  for (const auto& [name, shard] : stored.shards) {
    std::error_code unreadable;
    if (shard.slots.none() || std::ranges::count(running, name) > 0 ||
        !exists(site / name, unreadable))
      continue;
    throw std::invalid_argument(fmt::format(
        "--shards leaves out {0}, which still has slots; start with it, and move them with joinery "
        "reshard. If {0} now runs elsewhere, move {1} away",
        name, (site / name).string()));
  }
}

}  // namespace

void check_shard_of_data(Node& node) {
  const std::string& given = node.options().shard.name;
  const std::optional<std::string> stored = sharding::LocalShard::name_in(node.keyspace());
  if (stored && *stored != given) {
    throw std::invalid_argument(fmt::format(
        "{0}: holds the data of shard {1}, so it needs --shard {1}", node.options().dir, *stored));
  }
  if (given.empty()) return;
  sharding::LocalShard shard(node.keyspace(), given,
                             [&] { return node.replica().ledger().member_state().origin; });
  shard.refresh();
  if (!stored) check_first_map(node);
  check_none_is_left_out(node.options(), shard.map());
  if (const auto& restored = shard.restored()) check_map_after_restore(node.options(), *restored);
}

NodeShards::NodeShards(Loop& loop, Node& node, std::function<void()> request_turn)
    : Shards(node.keyspace(), node.options().shard.name, node.options().name,
             [&node] { return node.replica().ledger().member_state().origin; }),
      loop_(loop),
      node_(node),
      request_turn_(std::move(request_turn)) {}

// The first map is that of `--shard-map`. After a restore the slots are the backup's, and only
// members that are restored from the same backup make the same map.
void NodeShards::make_first_map() {
  const std::string& text = node_.options().shard.map;
  if (text.empty()) return;
  first_map_ = ShardMap::read(text);
  if (const std::optional<ShardMap>& restored = local.restored()) {
    for (auto& [name, shard] : first_map_.shards) shard.slots = restored->slots_of(name);
    first_map_.lineage = keyspace::checksum(restored->text());
  }
  first_text_ = first_map_.text();
}

// A restored member may also go back into the cluster that it was of, if its slots have not moved.
void NodeShards::learn(const ShardMap& heard) {
  const std::optional<ShardMap>& restored = local.restored();
  const bool is_bound = restored && local.map().version == 0 && heard.version > 0;
  if (is_bound && heard.lineage != keyspace::checksum(first_text_)) {
    if (heard.lineage != restored->lineage)
      throw sharding::ShardError("its map is of a separate cluster");
    if (heard.slots_of(local.name()) != restored->slots_of(local.name()))
      throw sharding::ShardError("slots have moved since this member's backup was made");
  }
  local.learn(heard);
}

bool NodeShards::resume() {
  const Milliseconds now = node_.steady_time();
  local.refresh();
  if (!began_at_) {
    began_at_ = now;
    make_first_map();
  }
  if (std::exchange(has_news_, false) || now >= next_review_ ||
      local.map().version != version_seen_) {
    next_review_ = now + kShardReviewInterval;
    const ShardMap map = known_map();  // Which a link may replace.
    nearest_.clear();
    std::erase_if(others_, [&](const auto& other) { return !map.shards.contains(other.first); });
    for (const auto& [name, shard] : map.shards) {
      if (name != local.name()) keep_links(name, shard);
    }
    guide.forget_visitors(node_.keyspace().now());
    if (local.map().version == 0) found_cluster();
    if (!local.is_stored() && can_store()) local.store();
    outage = find_outage();
    has_begun_serving_ |= outage.empty();
  }
  for (const auto& [name, link] : nearest_) link->flush();
  const bool is_holding =
      local.map().move && node_.keyspace().now() - local.changed_at() < commands::kSlotPatience;
  const bool has_changed = std::exchange(version_seen_, local.map().version) != local.map().version;
  if (has_changed) warn_of_map();
  if (std::exchange(is_holding_, is_holding) != is_holding || has_changed) ++releases_;
  return has_changed;
}

// It keeps a link to each member, nearest first, as far as the first that serves.
void NodeShards::keep_links(const std::string& name, const sharding::Shard& shard) {
  std::map<std::string, Other>& others = others_[name];
  std::erase_if(others, [&](const auto& other) {
    const auto listed = shard.members.find(other.first);
    const auto& link = other.second.link;
    const bool goes = listed == shard.members.end() || (link && link->address() != listed->second);
    if (goes) guide.set_serving(name, other.first, false);
    return goes;
  });
  const std::vector<std::string> members = guide.by_nearness(shard);
  bool is_needed = true;
  for (const std::string& member : members) {
    Other& other = others[member];
    if (is_needed) other.needed_at = node_.steady_time();
    if (is_needed && !other.link) {
      const std::string& address = shard.members.at(member);
      other.link.emplace(loop_, node_, address,
                         tls_for_host(Address::parse(address).value_or(Address()).host), [this] {
                           has_news_ = true;
                           request_turn_();
                         });
    }
    if (node_.steady_time() - other.needed_at > kTimeToSendHome) {
      other.link.reset();
      other.visitors.clear();
      other.state.clear();
    }
    if (other.link) hear(name, member, other);
    const bool serves = other.state == Greeting::kServing;
    guide.set_serving(name, member, serves);
    if (!other.link) continue;
    const bool stands_in = is_needed && member != site && shard.members.contains(site);
    if (stands_in && other.visitors != guide.own_hosts()) {
      other.visitors = guide.own_hosts();
      other.link->hurry();
    }
    other.link->resume([&] { return hello(other); });
    if (serves) nearest_.emplace(name, &*other.link);
    is_needed &= other.state == Greeting::kStarting || !other.link->failure().empty();
  }
}

void NodeShards::hear(const std::string& shard, const std::string& member, Other& other) {
  ShardLink& link = other.link.value();
  if (const std::optional<Greeting> heard = link.take_greeting()) try {
      if (std::tie(heard->cluster, heard->shard, heard->member) !=
          std::tie(node_.options().cluster, shard, member)) {
        throw sharding::ShardError(fmt::format("that is {} of shard {}, in the cluster {}",
                                               heard->member, heard->shard, heard->cluster));
      }
      if (!heard->map.empty()) {
        const ShardMap theirs = ShardMap::read(heard->map);
        learn(theirs);
        // Its map may be too old to name any shard that it could ask.
        if (theirs.version > 0 && theirs.version < local.map().version && is_map_settled())
          link.offer(local.map_text());
      }
      other.state = heard->state;
      other.has_same_map = heard->map.empty() && heard->state == Greeting::kFounding;
    } catch (const sharding::ShardError& error) {
      link.fail(error.what());
    }
  if (!link.failure().empty()) other.state.clear();
  if (link.failure() == std::exchange(other.problem, link.failure())) return;
  if (link.failure().empty()) {
    log::info("linked to {} of shard {}", member, shard);
  } else {
    log::warn("no link to {} of shard {}, at {}: {}", member, shard, link.address(),
              link.failure());
  }
}

std::vector<std::string> NodeShards::hello(const Other& other) const {
  std::vector<std::string> words{checksum()};
  if (other.visitors.empty()) return words;
  std::string& directions = words.emplace_back();
  for (const auto& [shard, member] : guide.directions(known_map()))
    directions += fmt::format("{}={},", shard, member);
  std::ranges::copy(other.visitors, std::back_inserter(words));
  return words;
}

std::string NodeShards::checksum() const {
  return std::to_string(
      keyspace::checksum(local.map().version > 0 ? local.map_text() : first_text_));
}

std::string NodeShards::greeting(std::string_view askers_checksum) {
  std::string_view state = outage.empty() ? Greeting::kServing : Greeting::kStarting;
  if (local.map().version == 0 && !first_map_.shards.empty()) state = Greeting::kFounding;
  if (unreadiness(node_)) state = Greeting::kStarting;
  const std::string& map = local.map().version > 0 ? local.map_text() : first_text_;
  return Greeting{std::string(state), node_.options().cluster, local.name(), site,
                  askers_checksum == checksum() ? "" : map}
      .text();
}

void NodeShards::found_cluster() {
  if (!first_map_.shards.contains(local.name()) || node_.options().join || unreadiness(node_) ||
      !unheard_shards(/*wants_same_map=*/true).empty() || !can_store())
    return;
  ShardMap first = first_map_;
  first.version = 1;
  first.lineage = keyspace::checksum(first_text_);
  local.learn(first);
  log::info("the shards agree on their first map");
}

void NodeShards::warn_of_map() {
  const auto own = local.map().shards.find(local.name());
  std::string warning;
  if (own == local.map().shards.end()) {
    warning = "the map does not name this shard, so it has no slots; joinery reshard gives it some";
  } else if (!own->second.members.contains(site)) {
    warning = "the map does not name this member; joinery reshard adds it";
  } else if (const std::string& address = own->second.members.at(site);
             !address.ends_with(fmt::format(":{}", node_.options().port))) {
    warning = fmt::format(
        "the map sends this member's clients to {}; if that is wrong, joinery reshard changes it",
        address);
  }
  if (std::exchange(warning_, warning) != warning && !warning.empty()) log::warn("{}", warning);
}

std::string NodeShards::unheard_shards(bool wants_same_map) const {
  std::string names;
  for (const auto& [name, members] : others_) {
    const bool is_heard = std::ranges::any_of(members, [&](const auto& other) {
      return !other.second.state.empty() && (!wants_same_map || other.second.has_same_map);
    });
    if (!is_heard) names += (names.empty() ? "" : ", ") + name;
  }
  return names;
}

std::string NodeShards::first_problem() const {
  for (const auto& [name, members] : others_) {
    for (const auto& [member, other] : members) {
      if (!other.problem.empty()) return fmt::format("; {} of {}: {}", member, name, other.problem);
    }
  }
  return "";
}

std::string NodeShards::find_outage() const {
  if (local.map().version == 0) {
    if (const std::string unheard = unheard_shards(/*wants_same_map=*/false); !unheard.empty())
      return "this member has no map yet, and is waiting for a member of " + unheard +
             first_problem();
    if (const std::string other = unheard_shards(/*wants_same_map=*/true); !other.empty())
      return "this member has no map yet; is the --shard-map of " + other + " the same as its own?";
    return "this member has no map yet; if its cluster is at level 1, send CRDT.UPGRADE";
  }
  const bool has_waited = node_.steady_time() - began_at_.value_or(0) >= kTimeToHearShards;
  if (has_begun_serving_ || has_waited || unheard_shards(/*wants_same_map=*/false).empty())
    return "";
  return "this member has just started, and is asking the other shards for a newer map";
}

// A map that was stored `kSlotPatience` ago is taken to be durable here.
bool NodeShards::is_map_settled() const {
  return local.is_stored() && !node_.disk_error() &&
         node_.keyspace().now() - local.changed_at() > commands::kSlotPatience;
}

bool NodeShards::can_store() {
  return !node_.refusal(engine::Access::write) && node_.replica().levels().raise_for_command();
}

Tls NodeShards::tls_for_host(const std::string& host) {
  const TlsFiles& files = node_.options().tls;
  if (files.certificate.empty()) return nullptr;
  Tls& tls = tls_[host];
  if (!tls) {
    const TlsFiles& peers = node_.options().peer_tls;
    tls = node_.certificates().for_dialing(
        "shard-tls",
        {files.certificate, files.key, files.authority.empty() ? peers.authority : files.authority},
        host, /*trusts_system_too=*/true);
  }
  return tls;
}

void NodeShards::publish(std::string_view channel, std::string_view message) {
  std::size_t sent = 0;
  for (const auto& [name, link] : nearest_) sent += link->publish(channel, message) ? 1U : 0U;
  dropped_messages_ += others_.size() - sent;
  request_turn_();
}

NodeShards::Figures NodeShards::figures() const {
  const ShardMap& map = local.map();
  std::size_t away = 0;
  for (const auto& [name, member] : guide.directions(map))
    away += member != site && map.shards.at(name).members.contains(site) ? 1U : 0U;
  return {.map_version = map.version,
          .slots = map.slots_of(local.name()).count(),
          .moving_slots = map.move ? map.move->slots.count() : 0,
          .at_other_sites = away,
          .unreachable = others_.size() - nearest_.size(),
          .dropped_messages = dropped_messages_};
}

}  // namespace joinery::server
