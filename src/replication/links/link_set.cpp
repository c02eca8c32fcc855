#include "replication/links/link_set.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

// A link that has been down for less than this is likely to come back.
constexpr Milliseconds kRelayAfter = 1000;
constexpr Milliseconds kRelayedSilence = 3500;

}  // namespace

void LinkSet::start() {
  for (const Peer& peer : core_.ledger.peers())
    records_[peer.name].last_up = core_.env.listening_time();
}

Link& LinkSet::open(std::string dialed) {
  return links_.emplace_back(core_, linked_writers_, std::move(dialed));
}

void LinkSet::close(Link& link, std::string cause) {
  // A caller may just hang up, as a peer does with a spare connection once its link is heard again.
  link.end(link.peer().name.empty() ? "" : std::move(cause));
  if (!link.problem().empty()) note_problem(link.peer().name, link.problem());
  links_.remove_if([&](const Link& other) { return &other == &link; });
}

// The same problem comes again with each try, and is logged once.
void LinkSet::note_problem(const std::string& peer, const std::string& problem) {
  if (find(peer) != nullptr) return;
  if (records_.size() > 2 * kMaxMembers) records_.clear();  // Callers may give any name.
  Record& record = records_[peer];
  record.logged.reset();
  if (std::exchange(record.problem, problem) == problem) return;
  core_.env.warn(fmt::format("no link to {}: {}", peer.empty() ? "a caller" : peer, problem));
}

void LinkSet::work() {
  for (Link& link : links_) link.work();
}

bool LinkSet::has_arrivals() const { return !std::ranges::all_of(links_, &Link::is_receptive); }

void LinkSet::review() {
  std::map<std::string, Link*> kept;
  for (Link& link : links_) {
    link.review();
    if (!link.is_up() && !link.is_silent()) continue;
    const auto [other, is_first] = kept.try_emplace(link.peer().name, &link);
    if (!is_first) other->second = &keep_one(*other->second, link);
  }
  for (const auto& named : kept) record(*named.second);

  linked_writers_ = {core_.ledger.writer()};
  for (const Peer& peer : core_.ledger.peers()) {
    const std::optional<Milliseconds> last_up = records_[peer.name].last_up;
    if (last_up && core_.env.listening_time() - *last_up < kRelayAfter)
      linked_writers_.insert(peer.writer);
  }
}

// When two members dial each other at once, both keep the link that the lesser name dialed.
// Otherwise the newer is kept, since one end has given up on the older.
Link& LinkSet::keep_one(Link& older, Link& newer) const {
  const bool have_crossed = older.is_up() && older.peer_run() == newer.peer_run() &&
                            older.was_dialed() != newer.was_dialed();
  const bool is_lesser = core_.env.name() < older.peer().name;
  const bool keeps_older = have_crossed && older.was_dialed() == is_lesser;
  (keeps_older ? newer : older).end("");
  return keeps_older ? older : newer;
}

void LinkSet::record(const Link& link) {
  const std::string& name = link.peer().name;
  Record& record = records_[name];
  if (link.is_silent()) {
    if (std::exchange(record.logged, Link::State::silent) == Link::State::silent) return;
    core_.env.warn(
        fmt::format("{} is silent: {}; its link is kept for a while, in case it is only busy", name,
                    link.problem()));
    return;
  }
  record.last_up = core_.env.listening_time();
  record.problem.clear();
  const std::optional<Link::State> before = std::exchange(record.logged, Link::State::up);
  if (!before) core_.env.inform(fmt::format("linked to {}", name));
  if (before == Link::State::silent) core_.env.inform(fmt::format("{} is heard again", name));
}

// The peer's link that is up, or else one that is silent.
const Link* LinkSet::find(const std::string& peer) const {
  const Link* silent = nullptr;
  for (const Link& link : links_) {
    if (link.peer().name != peer) continue;
    if (link.is_up()) return &link;
    if (link.is_silent()) silent = &link;
  }
  return silent;
}

bool LinkSet::is_up(const std::string& peer) const {
  const Link* link = find(peer);
  return link != nullptr && link->is_up();
}

bool LinkSet::is_silent(const std::string& peer) const {
  const Link* link = find(peer);
  return link != nullptr && link->is_silent();
}

void LinkSet::describe(PeerStatus& status) const {
  const auto& [name, writer] = status.peer;
  if (const Link* link = find(name)) {
    if (link->is_up()) status.link = "up";
    status.is_in_snapshot = link->carries_snapshot();
    status.problem = link->problem();
  } else if (const auto record = records_.find(name); record != records_.end()) {
    status.problem = record->second.problem;
  }
  const auto heard = core_.reports.all().find(writer);
  if (heard == core_.reports.all().end() || !heard->second.sign_of_life) return;
  const Reports::SignOfLife& sign = *heard->second.sign_of_life;
  status.silence = core_.env.now() - sign.at;
  if (!status.is_heard() && sign.is_relayed && status.silence < kRelayedSilence)
    status.link = "relayed";
  if (status.is_heard()) status.clock_skew = sign.skew;
}

}  // namespace joinery::replication
