#include "replication/links/reporter.hpp"

namespace joinery::replication {
namespace {

constexpr Milliseconds kHeartbeat = 1000;

// News that nobody is known to be waiting for goes at most this often.
constexpr Milliseconds kNewsInterval = 20;

}  // namespace

std::optional<std::string> Reporter::next_message() {
  const Position durable = core_.ledger.durable_extent();
  const bool is_owed = owed_ && *owed_ < durable && !core_.ledger.is_loading();
  const bool is_time = !looked_at_ || core_.env.now() - *looked_at_ >= kNewsInterval;
  if (queued_.empty() && (is_time || is_owed)) {
    queue_roster();
    queue_own_report();
    if (is_owed) owed_ = last_owed_ < durable ? std::nullopt : std::optional(durable);
    if (is_time) {
      queue_unwanted();
      queue_relayed_reports();
      looked_at_ = core_.env.now();
    }
  }
  if (queued_.empty()) return std::nullopt;
  std::string message = std::move(queued_.front());
  queued_.pop_front();
  return message;
}

bool Reporter::has_reported(const VersionVector& batches) const {
  const auto last = sent_.find(core_.ledger.writer());
  return last != sent_.end() && covers(last->second.ack->durable, batches);
}

void Reporter::queue_roster() {
  if (roster_ == core_.ledger.roster_digest()) return;
  roster_ = core_.ledger.roster_digest();
  queued_.push_back(message_bytes(core_.ledger.member_state().roster));
}

// A writer that is unwanted and then wanted again is sent afresh from what was acknowledged.
void Reporter::queue_unwanted() {
  std::set<ReplicaId> unwanted = linked_writers_;
  unwanted.erase(peer_);
  unwanted.merge(std::exchange(dropped_, {}));
  for (const auto& waiting : core_.clock_guard.waiting()) unwanted.insert(waiting.first);
  while (unwanted.size() > wire::kMaxElements) unwanted.erase(unwanted.begin());
  if (unwanted != unwanted_) queued_.push_back(message_bytes(Unwanted{unwanted}));
  unwanted_ = std::move(unwanted);
}

void Reporter::queue_own_report() {
  const Ledger& ledger = core_.ledger;
  const auto last = sent_.find(ledger.writer());
  // Until it is loaded, a snapshot is durable and yet cannot be read.
  const bool repeats =
      last != sent_.end() && (ledger.is_loading() || last->second.ack == ledger.durable());
  if (repeats && core_.env.now() - reported_at_ < kHeartbeat) return;
  reported_at_ = core_.env.now();
  if (repeats && ledger.is_loading()) {
    queue(last->second);
    return;
  }
  queue({ledger.writer(), core_.reports.next_serial(), ledger.durable_time(), ledger.durable()});
}

void Reporter::queue_relayed_reports() {
  for (const auto& [writer, heard] : core_.reports.all()) {
    if (writer == peer_ || !feed_.wants(writer)) continue;
    const auto last = sent_.find(writer);
    if (last == sent_.end() || last->second.serial != heard.report.serial ||
        last->second.ack != heard.report.ack) {
      queue(heard.report);
    }
  }
}

void Reporter::queue(Report report) {
  Report& last = sent_[report.writer];
  const bool has_same_ack = last.ack == report.ack;
  last = report;
  if (has_same_ack) report.ack.reset();
  queued_.push_back(message_bytes(report));
}

}  // namespace joinery::replication
