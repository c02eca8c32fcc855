#include "replication/replica.hpp"

#include "replication/hub/hub.hpp"

namespace joinery::replication {
namespace {

constexpr Milliseconds kReviewInterval = 10;
constexpr Milliseconds kSharedInterval = 500;  // Recording what peers hold costs a journal entry.
constexpr Milliseconds kBackupPatience = 30'000;
constexpr Milliseconds kLongWait = 10'000;
constexpr Milliseconds kLongestLead = 1000;
constexpr std::uint64_t kLargeBacklog = std::uint64_t{16} << 20U;

}  // namespace

Replica::Replica(keyspace::Keyspace& keyspace, Journal& journal, Settings settings, RunId run)
    : core_(keyspace, journal, std::move(settings), run),
      forgetting_(keyspace, core_.ledger, core_.reports) {
  if (core_.env.settings().has_hub) hub_ = std::make_unique<hub::Hub>(core_);
}

Replica::~Replica() = default;

void Replica::start() {
  ledger().finish_replay(core_.env.settings().top_level);
  core_.self.start();
  links_.start();
  homes_.start();
  step();
}

void Replica::stop() {
  ledger().seal();
  core_.self.record_acknowledged();
}

bool Replica::work(bool may_load) {
  core_.env.set_disk_failing(false);
  bool has_more = may_load && load_snapshot();
  has_more |= take_arrivals();
  core_.publications.send_off();
  if (!ledger().has_begun() && !ledger().member_state().is_joining && !ledger().is_loading()) {
    forgetting_.begin_round();  // First, so that the round does not wait for this run's batch.
    ledger().begin_run();
  }
  const Milliseconds survey_interval = core_.reports.survey_interval();
  if (!reviewed_at_ || core_.env.now() - *reviewed_at_ >= kReviewInterval + survey_interval)
    review();
  has_more |= homes_.work(/*may_serve=*/ledger().has_begun() && has_caught_up() && !is_halted());
  if (!is_ready() || core_.env.keyspace().is_merging()) return has_more;

  core_.levels.review();
  core_.env.keyspace().close_drafts();
  has_more |= expire();
  // Nothing is forgotten while cells are copied: a copy may hold a write that a tombstone beats.
  if (is_copying() || ledger().is_taking_snapshot()) return has_more;
  has_more |= forgetting_.step(survey_interval == 0 || reviewed_at_ == core_.env.now());
  has_more |= core_.env.keyspace().sweeper().forget(core_.env.wall_time());
  return has_more;
}

void Replica::work_without_disk() {
  core_.env.set_disk_failing(true);
  core_.tunnels.break_all();
  homes_.work(/*may_serve=*/false);
}

bool Replica::has_arrivals() const { return hub_ ? hub_->has_arrivals() : links_.has_arrivals(); }

// This and the next return whether there is more to do at once.
bool Replica::take_arrivals() {
  hub_ ? hub_->work() : links_.work();
  keyspace::Keyspace& keys = core_.env.keyspace();
  return (has_arrivals() || keys.is_merging()) && !keys.pager().is_reading();
}

bool Replica::load_snapshot() {
  if (!ledger().is_loading() || !ledger().load_chunk(core_.env.slice_bytes())) return false;
  if (!ledger().is_loading()) core_.env.inform("the snapshot is loaded");
  return true;
}

// Every member would write the same deletions, so only the first by name does. No other could do so
// while that one is away, since the horizon waits for it. A home writes those of its own keys.
bool Replica::expire() {
  const std::vector<Peer>& peers = ledger().peers();
  const bool is_first = peers.empty() || core_.env.name() < peers.front().name;
  keyspace::Keyspace& keys = core_.env.keyspace();
  const bool has_duty = (is_first || keys.routes().is_home_to_any()) && !keys.has_imports();
  // Very many expiries go at the peers' pace. If one fell far behind, every member would page out
  // the tombstones that wait for it, and it would fall further behind.
  const bool waits_for_peers = has_many_expiries_ && forgetting_.waiting_since().value_or(
                                                         keys.now()) < keys.now() - kLongestLead;
  if (!waits_for_peers) has_many_expiries_ = has_duty && keys.expire({horizon_, is_first});
  bool has_more = has_many_expiries_ && !waits_for_peers;
  // The keys on disk may be very many, and a peer that is catching up has enough to fetch.
  const bool may_sweep =
      has_duty && !core_.retention.is_any_catching_up() && ledger().index().bytes() < kLargeBacklog;
  has_more |= keys.sweeper().expire({may_sweep ? horizon_ : 0, is_first}, keys.now());
  if (has_more) ledger().seal();  // Small batches are quick for a peer to merge.
  return has_more;
}

void Replica::review() {
  const Milliseconds now = core_.env.now();
  reviewed_at_ = now;
  links_.review();
  horizon_ = core_.reports.horizon();
  if (now - backup_used_at_ > kBackupPatience) backup_.reset();
  if (now - shared_recorded_at_ >= kSharedInterval) {
    shared_recorded_at_ = now;
    core_.self.record_acknowledged();
  }
  trim_journal();
  core_.clock_guard.review();
  core_.pause_control.review();
  warnings_.review();
  core_.reads.collect();
  review_peers();
}

void Replica::review_peers() {
  std::vector<const Peer*> heard;
  for (const Peer& peer : ledger().peers()) {
    if (connection_to(peer).is_heard()) heard.push_back(&peer);
  }
  core_.interests.review(heard);
  core_.tunnels.review(heard);
  if (!has_caught_up()) catch_up_.review(heard, hub_ ? hub_->backlog_place() : std::nullopt);
  const Milliseconds waiting_since =
      std::min(horizon_, forgetting_.waiting_since().value_or(horizon_));
  is_held_up_ =
      heard.size() < ledger().peers().size() ||
      std::ranges::any_of(
          heard, [&](const Peer* peer) { return core_.pause_control.is_paused(peer->name); }) ||
      waiting_since < core_.env.wall_time() - kLongWait;
}

void Replica::trim_journal() {
  std::vector<const Peer*> served;
  for (const Peer& peer : ledger().peers()) {
    const bool is_present = hub_ ? hub_->is_present(peer.name) : links_.is_up(peer.name);
    if (is_present && !core_.pause_control.is_paused(peer.name)) served.push_back(&peer);
  }
  core_.retention.trim(served, hub_ ? hub_->publishing_after() : std::nullopt);
}

void Replica::begin_checkpoint() {
  invariant(may_checkpoint(), "a checkpoint begins during no other, and during no snapshot");
  std::string header = ledger().begin_checkpoint();
  checkpoint_.emplace(Closing{.replay_from = ledger().journal_end(), .header = std::move(header)},
                      keyspace::Snapshot(core_.env.keyspace(), core_.env.settings().chunk_bytes));
}

std::optional<std::string> Replica::next_chunk() {
  if (!checkpoint_ || !checkpoint_->cells) return std::nullopt;
  if (auto chunk = checkpoint_->cells->next_chunk()) return chunk;
  if (!checkpoint_->cells->is_done()) return std::nullopt;
  checkpoint_->cells.reset();
  ledger().seal();
  checkpoint_->closing.replay_to = ledger().journal_end();
  return std::nullopt;
}

std::optional<Replica::Closing> Replica::close_checkpoint() {
  if (!checkpoint_ || checkpoint_->cells) return std::nullopt;
  if (ledger().durable_extent() < checkpoint_->closing.replay_to) return std::nullopt;
  Closing closing = std::move(checkpoint_->closing);
  checkpoint_.reset();
  return closing;
}

std::uint64_t Replica::begin_backup() {
  backup_.emplace(core_);
  backup_used_at_ = core_.env.now();
  return backup_number_ = core_.env.keyspace().random()() >> 16U;
}

SnapshotStream* Replica::backup(std::uint64_t number) {
  if (!backup_ || number != backup_number_) return nullptr;
  backup_used_at_ = core_.env.now();
  return &*backup_;
}

VersionVector Replica::push(const std::string& peer, Milliseconds patience) {
  ledger().seal();
  core_.pause_control.push(peer, ledger().applied(), patience);
  return ledger().applied();
}

void Replica::add_member(const std::string& name, std::string address) {
  const Membership* old = ledger().member_state().roster.find(name);
  const std::uint64_t generation = old == nullptr ? 1 : old->generation + 1;
  core_.self.merge({{{name, {.generation = generation, .address = std::move(address)}}}});
}

void Replica::retire_member(const std::string& name) {
  Membership member = ledger().member_state().roster.members.at(name);
  member.is_retired = true;
  core_.self.merge({{{name, member}}});
}

}  // namespace joinery::replication
