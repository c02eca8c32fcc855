#include "admin/import/deployment.hpp"

#include <algorithm>

namespace joinery::admin {
namespace {

constexpr std::chrono::seconds kPingInterval(5);
constexpr const char* kSlotsMoving =
    "the cluster's slots are moving; run this again once that is over";

}  // namespace

Deployment::Deployment(const Target& target, Endpoint::Side side) : host_(target.address.host) {
  Endpoint& named = endpoints_.emplace_back(target, side);
  if (!named.is_in_cluster()) {
    named.check_is_current();
    primaries_.push_back(&named);
    return;
  }

  slots_.emplace(named.client(), host_);
  if (slots_->primaries().empty())
    named.client().fail("it is a node of a Redis Cluster in which no primary serves any slot");
  const std::string named_id = ClusterNode::ask(named.client()).id;
  for (const SlotMap::Primary& primary : slots_->primaries()) {
    Target other = target;
    other.address = primary.address;
    Endpoint& endpoint = primary.id == named_id ? named : endpoints_.emplace_back(other, side);
    if (endpoint.fact("role") != "master") endpoint.client().fail(kSlotsMoving);
    for (const char* code : {"MOVED", "ASK", "TRYAGAIN"})
      endpoint.client().explain(code, kSlotsMoving);
    primaries_.push_back(&endpoint);
  }
  check_no_slot_is_moving();
}

// The first primary gives the error for a slot that none serves.
Endpoint& Deployment::owner_of(std::string_view key) {
  return *primaries_[slots_ ? slots_->owner_of(key).value_or(0) : 0];
}

std::uint64_t Deployment::keys() const {
  std::uint64_t count = 0;
  for (const Endpoint* primary : primaries_) count += primary->keys();
  return count;
}

bool Deployment::select(int db) {
  return std::ranges::all_of(primaries_, [db](Endpoint* primary) { return primary->select(db); });
}

void Deployment::keep_alive() {
  if (std::chrono::steady_clock::now() - pinged_at_ < kPingInterval) return;
  std::vector<RedisClient*> pinged;
  for (Endpoint* primary : primaries_) {
    if (primary->client().awaited() == 0) pinged.push_back(&primary->client());
  }
  for (RedisClient* client : pinged) {
    client->send({"PING"});
    client->flush();
  }
  for (RedisClient* client : pinged) client->receive();  // A refusal does as well.
  pinged_at_ = std::chrono::steady_clock::now();
}

void Deployment::check_unchanged() {
  Endpoint& first = *primaries_.front();
  if (!slots_) {
    first.check_is_current();
    return;
  }
  check_no_slot_is_moving();
  for (Endpoint* primary : primaries_) {
    if (!SlotMap(primary->client(), host_).has_same_owners(*slots_))
      primary->client().fail(kSlotsMoving);
  }
}

void Deployment::check_no_slot_is_moving() {
  for (Endpoint* primary : primaries_) {
    if (ClusterNode::ask(primary->client()).is_moving_slots) primary->client().fail(kSlotsMoving);
  }
}

}  // namespace joinery::admin
