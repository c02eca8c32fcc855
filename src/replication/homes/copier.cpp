#include "replication/homes/copier.hpp"

#include "replication/homes/prefix_text.hpp"

namespace joinery::replication {
namespace {

// Commands' batches wait behind these on the way.
constexpr std::size_t kChunksOnTheWay = 16;
constexpr Milliseconds kTimeToProbeAgain = 500;

}  // namespace

bool Copier::is_any_awaited() const {
  const HomeTable& table = core_.ledger.homes();
  for (const auto& [member, stance] : table.state().stances) {
    for (const auto& [prefix, term] : stance.lacks) {
      if (table.lacks(member, prefix) && core_.ledger.is_member(term.writer)) return true;
    }
  }
  return !table.state().lacking.empty();
}

std::vector<ReplicaId> Copier::receivers(const Prefix& prefix) const {
  std::vector<ReplicaId> found;
  for (const Peer& peer : core_.ledger.peers()) {
    if (core_.ledger.homes().lacks(peer.writer, prefix) && core_.tunnels.can_reach(peer.writer))
      found.push_back(peer.writer);
  }
  return found;
}

// A copy that a former member has asked for is made too, since the others wait for its end.
bool Copier::is_wanted(const Prefix& prefix) const {
  const HomeTable& table = core_.ledger.homes();
  return std::ranges::any_of(table.state().stances, [&](const auto& entry) {
    const ReplicaId& member = entry.first;
    return table.lacks(member, prefix) &&
           (core_.tunnels.can_reach(member) || !core_.ledger.is_member(member));
  });
}

void Copier::begin() {
  const HomeTable& table = core_.ledger.homes();
  for (const Stance& stance : table.state().stances | std::views::values) {
    for (const auto& [prefix, term] : stance.lacks) {
      if (term.writer != core_.ledger.writer() || !table.is_current(prefix, term) ||
          table.terms().at(prefix).is_copied || !is_wanted(prefix))
        continue;
      const auto is_under_term = [&table, whole = prefix](keyspace::Db db, std::string_view key) {
        return whole.covers(db, key) && table.over(db, key)->first == whole;
      };
      copy_.emplace(prefix, term,
                    keyspace::Snapshot(core_.env.keyspace(), core_.env.settings().chunk_bytes,
                                       is_under_term));
      core_.env.inform(
          fmt::format("copying {} to a member that has had to drop it", text_of(prefix)));
      return;
    }
  }
}

bool Copier::has_oldest_arrived() {
  const VersionVector oldest{{core_.ledger.writer(), {copy_->batches.front()}}};
  bool is_held = covers(core_.ledger.durable().durable, oldest);
  const bool may_probe = core_.env.now() >= next_probe_;
  for (const ReplicaId& member : receivers(copy_->prefix)) {
    const Holding* holding = probes_.holding_of(member);
    if (holding != nullptr && covers(holding->durable, oldest)) continue;
    is_held = false;
    if (may_probe) probes_.ask(member, {oldest});
  }
  if (is_held || may_probe) next_probe_ = core_.env.now() + kTimeToProbeAgain;
  return is_held;
}

bool Copier::step() {
  if (copy_ &&
      !(core_.ledger.homes().is_current(copy_->prefix, copy_->term) && is_wanted(copy_->prefix)))
    copy_.reset();
  if (!copy_) begin();
  if (!copy_) return false;
  while (copy_->batches.size() >= kChunksOnTheWay) {
    if (!has_oldest_arrived()) return false;
    copy_->batches.pop_front();
  }

  // A receiver has passed over the splices so far, so a value must not be older than those.
  for (const std::string& chunk : copy_->cells.next_slice()) {
    core_.ledger.write_note({.is_copy = true}, chunk);
    copy_->batches.push_back(core_.ledger.last_batch());
    for (const ReplicaId& member : receivers(copy_->prefix))
      probes_.ask(member, {{{core_.ledger.writer(), {copy_->batches.back()}}}});
  }
  if (!copy_->cells.is_done()) return !copy_->cells.waits_for_disk();
  core_.ledger.write_note({.copied = {{copy_->prefix, copy_->term}}});
  copy_.reset();
  return true;
}

}  // namespace joinery::replication
