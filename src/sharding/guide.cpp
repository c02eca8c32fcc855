#include "sharding/guide.hpp"

namespace joinery::sharding {
namespace {

// Word of a visitor comes several times a second, but its client may come just before the first.
constexpr Milliseconds kVisitorPatience = 3000;
constexpr std::size_t kMostVisitors = 16 * Guide::kMaxHosts;

}  // namespace

std::vector<std::string> Guide::by_nearness(const Shard& shard) const {
  std::vector<std::string> names;
  for (const auto& member : shard.members)
    names.insert(member.first == site_ ? names.begin() : names.end(), member.first);
  return names;
}

void Guide::set_serving(const std::string& shard, const std::string& member, bool is_serving) {
  if (is_serving) {
    serving_.emplace(shard, member);
  } else {
    serving_.erase({shard, member});
  }
}

std::optional<std::string> Guide::nearest_serving(const std::string& name,
                                                  const Shard& shard) const {
  if (name == shard_) return site_;
  for (const std::string& member : by_nearness(shard)) {
    if (serving_.contains({name, member})) return member;
  }
  return std::nullopt;
}

Directions Guide::directions(const ShardMap& map) const {
  Directions all;
  for (const auto& [name, shard] : map.shards) {
    if (const auto member = nearest_serving(name, shard)) all[name] = *member;
  }
  return all;
}

std::string Guide::member_for(const std::string& host, const ShardMap& map,
                              const std::string& shard) const {
  const Shard& listed = map.shards.at(shard);
  if (const auto visitor = visitors_.find(host); visitor != visitors_.end()) {
    const auto told = visitor->second.directions->find(shard);
    if (told != visitor->second.directions->end() && listed.members.contains(told->second))
      return told->second;
  }
  return nearest_serving(shard, listed).value_or(by_nearness(listed).front());
}

void Guide::note_host(const std::string& host, Milliseconds now) {
  if (visitors_.contains(host)) return;
  hosts_.try_emplace(host, Host{now, now}).first->second.last_seen = now;
  if (hosts_.size() <= kMaxHosts) return;
  hosts_.erase(
      std::ranges::min_element(hosts_, {}, [](const auto& each) { return each.second.last_seen; }));
}

std::vector<std::string> Guide::own_hosts() const {
  std::vector<std::string> all;
  for (const auto& host : hosts_) all.push_back(host.first);
  return all;
}

// A host that has long had clients at both sites stays this one's.
void Guide::hear_of_visitors(const std::vector<std::string>& hosts, const Directions& directions,
                             Milliseconds now) {
  const auto shared = std::make_shared<const Directions>(directions);
  for (const std::string& host : hosts) {
    const auto own = hosts_.find(host);
    if (own != hosts_.end() && now - own->second.first_seen > kVisitorPatience) continue;
    if (own != hosts_.end()) hosts_.erase(own);
    if (visitors_.size() < kMostVisitors || visitors_.contains(host))
      visitors_[host] = {shared, now};
  }
}

void Guide::forget_visitors(Milliseconds now) {
  std::erase_if(visitors_,
                [&](const auto& each) { return now - each.second.heard_at > kVisitorPatience; });
}

}  // namespace joinery::sharding
