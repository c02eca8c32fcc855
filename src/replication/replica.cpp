#include "replication/replica.hpp"

#include "replication/hub/hub.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

constexpr Milliseconds kReviewInterval = 10;

constexpr Milliseconds kBackupPatience = 30'000;
constexpr Milliseconds kHeldUpWarning = 10'000;

}  // namespace

Replica::Replica(keyspace::Keyspace& keyspace, Journal& journal, Settings settings, RunId run)
    : site_(keyspace, journal, std::move(settings), run),
      forgetting_(keyspace, site_.ledger, site_.reports) {
  if (site_.settings.has_hub) hub_ = std::make_unique<hub::Hub>(site_);
}

Replica::~Replica() = default;

void Replica::start() {
  const Settings& settings = site_.settings;
  ledger().set_durable(site_.journal.end());
  MemberState state = ledger().member_state();
  const bool is_its_own_cluster = ledger().applied().size() == 1 &&
                                  ledger().applied().contains(ledger().writer()) &&
                                  state.origin == 0;
  if (settings.joins && is_its_own_cluster) {
    throw std::invalid_argument(
        "--join needs an empty data folder, and this one has run as a founder");
  }
  if (state.generation == 0 && !state.is_joining) {
    state.is_joining = settings.joins;
    state.generation = settings.joins ? 0 : 1;
  }
  if (!state.is_joining) {
    state.roster.members.try_emplace(settings.name);
    for (const std::string& name : settings.peers) state.roster.members.try_emplace(name);
  }
  if (ledger().member_state().generation == 0 || state.roster != ledger().member_state().roster) {
    ledger().amend(std::move(state));
  }
  for (const Peer& peer : ledger().peers()) last_linked_[peer.name] = site_.now;
  step();
}

void Replica::stop() {
  ledger().seal();
  site_.note_acknowledged();
}

bool Replica::work() {
  if (ledger().is_loading()) {
    ledger().load_chunk();
    if (!ledger().is_loading()) site_.inform("the snapshot is loaded");
  }
  if (!ledger().has_begun() && !ledger().member_state().is_joining && !ledger().is_loading()) {
    forgetting_.begin_round();  // So that it need not wait for those who are away to see this run.
    ledger().begin_run();
  }
  if (!reviewed_at_ || site_.now - *reviewed_at_ >= kReviewInterval + site_.survey_interval())
    review();
  const bool may_survey = site_.survey_interval() == 0 || reviewed_at_ == site_.now;

  bool has_more = ledger().is_loading();
  if (is_ready()) {
    has_more = expire();
    // Each of these may yet be merged with a write that only a tombstone keeps down.
    const bool is_copying = checkpoint_ || !site_.streams.empty();
    if (!is_copying && !is_taking_snapshot()) has_more |= forgetting_.step(may_survey);
  }
  return has_more;
}

// Every member would write the same deletions, so only the first by name does. None could do so
// while that one is away, since the horizon waits for it.
bool Replica::expire() {
  const std::vector<Peer>& peers = ledger().peers();
  if (!peers.empty() && peers.front().name < site_.settings.name) return false;
  const bool has_more = site_.keyspace.expire(horizon_);
  if (has_more) ledger().seal();  // A peer's clients wait while it merges a batch.
  return has_more;
}

void Replica::review() {
  reviewed_at_ = site_.now;
  review_links();
  review_forgetting();
  horizon_ = site_.reports.horizon();
  if (site_.now - backup_used_at_ > kBackupPatience) backup_.reset();
  VersionVector unneeded =
      ledger().index().oldest() ? site_.reports.held_by_all() : VersionVector();
  for (const VersionVector* copied : site_.streams) meet(unneeded, *copied);
  ledger().index().trim(unneeded, site_.settings.max_journal);
  std::erase_if(site_.too_early,
                [&](const auto& entry) { return !site_.is_too_early_for(entry.second); });
  std::erase_if(site_.pushes, [&](const auto& entry) { return entry.second.until < site_.now; });
  for (const Peer& peer : ledger().peers()) {
    const auto push = site_.pushes.find(peer.name);
    if (push != site_.pushes.end() && is_held_by(peer, push->second.batches))
      site_.pushes.erase(push);
  }
  if (site_.is_halted() && !std::exchange(has_announced_halt_, true)) {
    site_.warn(
        fmt::format("this node has stopped replicating: {}. Stop it and run `joinery rejoin`",
                    ledger().member_state().halted_by));
  }
}

void Replica::review_links() {
  std::map<std::string, Link*> up;
  for (Link& link : links_) {
    link.review();
    if (!link.is_up()) continue;
    Link*& kept = up.try_emplace(link.peer().name, &link).first->second;
    if (kept != &link) keep_one_link(*kept, link);
    if (link.is_up()) kept = &link;
    last_linked_[link.peer().name] = site_.now;
    problems_.erase(link.peer().name);
    if (linked_.insert(link.peer().name).second)
      site_.inform(fmt::format("linked to {}", link.peer().name));
  }
  site_.heard = {ledger().writer()};
  for (const Peer& peer : ledger().peers()) {
    const auto last = last_linked_.find(peer.name);
    if (last != last_linked_.end() && site_.now - last->second < kRelayAfter)
      site_.heard.insert(peer.writer);
  }
}

// When two members dial each other at once, both keep the link that the lesser name dialed.
// Otherwise the newer is kept: the peer has given the older up.
void Replica::keep_one_link(Link& older, Link& newer) const {
  const bool have_crossed =
      older.peer_run() == newer.peer_run() && older.was_dialed() != newer.was_dialed();
  const bool is_lesser = site_.settings.name < older.peer().name;
  (have_crossed && older.was_dialed() == is_lesser ? newer : older).end("");
}

void Replica::review_forgetting() {
  for (const Peer& peer : ledger().peers()) {
    if (!forgetting_.waits_for(peer)) {
      holding_up_since_.erase(peer.name);
      continue;
    }
    Milliseconds& since = holding_up_since_.try_emplace(peer.name, site_.now).first->second;
    if (site_.now - since < kHeldUpWarning) continue;
    site_.warn(fmt::format(
        "{0} holds up the forgetting of {1} tombstones; bring it back, or run CRDT.RETIRE {0}",
        peer.name, site_.keyspace.statistics().tombstones));
    since = site_.now + (60 * kHeldUpWarning);
  }
}

Link& Replica::open(std::string dialed) { return links_.emplace_back(site_, std::move(dialed)); }

void Replica::close(Link& link, std::string cause) {
  link.end(std::move(cause));
  if (!link.problem().empty()) note_problem(link.peer().name, link.problem());
  links_.remove_if([&](const Link& other) { return &other == &link; });
}

// The same problem comes again with each try, and is logged once.
void Replica::note_problem(const std::string& peer, const std::string& problem) {
  if (has_link_to(peer)) return;
  if (problems_.size() > 2 * kMaxMembers) problems_.clear();
  linked_.erase(peer);
  if (std::exchange(problems_[peer], problem) == problem) return;
  site_.warn(fmt::format("no link to {}: {}", peer.empty() ? "a caller" : peer, problem));
}

const Link* Replica::link_to(const std::string& peer) const {
  const auto found = std::ranges::find_if(
      links_, [&](const Link& link) { return link.is_up() && link.peer().name == peer; });
  return found == links_.end() ? nullptr : &*found;
}

bool Replica::has_link_to(const std::string& peer) const { return link_to(peer) != nullptr; }

void Replica::begin_checkpoint() {
  std::string note = ledger().note();
  checkpoint_.emplace(Closing{.replay_from = site_.journal.end(), .note = std::move(note)},
                      keyspace::Snapshot(site_.keyspace, site_.settings.chunk_bytes));
}

std::optional<std::string> Replica::next_chunk() {
  if (!checkpoint_ || !checkpoint_->snapshot) return std::nullopt;
  if (auto chunk = checkpoint_->snapshot->next_chunk()) return chunk;
  checkpoint_->snapshot.reset();
  ledger().seal();
  checkpoint_->closing.replay_to = site_.journal.end();
  return std::nullopt;
}

std::optional<Replica::Closing> Replica::close_checkpoint() {
  if (!checkpoint_ || checkpoint_->snapshot) return std::nullopt;
  if (ledger().durable_extent() < checkpoint_->closing.replay_to) return std::nullopt;
  Closing closing = std::move(checkpoint_->closing);
  checkpoint_.reset();
  return closing;
}

std::uint64_t Replica::begin_backup() {
  backup_.emplace(site_);
  backup_used_at_ = site_.now;
  return backup_number_ = site_.keyspace.random()() >> 16U;
}

SnapshotStream* Replica::backup(std::uint64_t number) {
  if (!backup_ || number != backup_number_) return nullptr;
  backup_used_at_ = site_.now;
  return &*backup_;
}

void Replica::pause(const std::optional<std::string>& peer, bool is_paused) {
  Pauses& pauses = site_.pauses;
  if (!peer) {
    pauses = {is_paused};
  } else if (is_paused == pauses.by_default) {
    pauses.exceptions.erase(*peer);
  } else {
    pauses.exceptions.insert(*peer);
  }
}

VersionVector Replica::push(const std::string& peer, Milliseconds patience) {
  ledger().seal();
  site_.pushes[peer] = {ledger().applied(), site_.now + patience};
  return ledger().applied();
}

bool Replica::is_held_by(const Peer& peer, const VersionVector& batches) const {
  const Ack* ack = site_.reports.ack_of(peer.writer);
  return ack != nullptr && covers(ack->durable, batches) &&
         !ledger().history().fork_in(ack->durable);
}

void Replica::add_member(const std::string& name, std::string address) {
  const Membership* old = ledger().member_state().roster.find(name);
  site_.merge({{{name,
                 {.generation = old == nullptr ? 1 : old->generation + 1,
                  .address = std::move(address)}}}});
}

void Replica::retire_member(const std::string& name) {
  Membership member = ledger().member_state().roster.members.at(name);
  member.is_retired = true;
  site_.merge({{{name, member}}});
}

}  // namespace joinery::replication
