#include "replication/links/link.hpp"

#include "replication/membership/admission.hpp"
#include "replication/receiving/intake.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

constexpr Milliseconds kSilence = 5000;

void expect(bool holds) {
  if (!holds) keyspace::ByteReader::refuse("it came out of turn");
}

}  // namespace

Link::Link(Site& site, std::string dialed)
    : site_(site), dialed_(std::move(dialed)), peer_{.name = dialed_}, heard_at_(site.now) {
  queued_.push_back(message_bytes(hello_from(site)));
}

Link::~Link() { stop_fetching(); }

void Link::receive(std::string_view message) {
  hear();
  review();
  if (is_over_) return;
  try {
    const Message read = read_message(message);
    expect(feed_ || std::holds_alternative<Hello>(read) || std::holds_alternative<Refusal>(read) ||
           std::holds_alternative<Welcome>(read));
    std::visit([this](const auto& held) { take(held); }, read);
  } catch (const DecodeError& error) {
    refuse({fmt::format("{} cannot read a message: {}", site_.settings.name, error.what())});
  }
}

std::optional<std::string> Link::next_message() {
  if (!queued_.empty()) {
    std::string message = std::move(queued_.front());
    queued_.pop_front();
    return message;
  }
  if (!is_up() || site_.is_halted()) return std::nullopt;
  if (auto report = reporter_->next_message()) return report;
  if (auto fetch = next_fetch()) return fetch;
  return feed_->next_message();
}

void Link::review() {
  if (is_over_) return;
  if (site_.is_halted()) {
    refuse(halt_notice(site_.settings.name, site_.ledger.member_state()));
  } else if (feed_ &&
             site_.ledger.member_state().roster.has_dismissed(peer_.name, peer_generation_)) {
    refuse({dismissal_of(peer_.name), true});
  } else if (site_.now - heard_at_ > kSilence) {
    end(fmt::format("nothing was heard for {} seconds", kSilence / 1000));
  }
}

void Link::end(std::string problem) {
  if (std::exchange(is_over_, true)) return;
  problem_ = plain(std::move(problem));
  stop_fetching();
}

void Link::refuse(Refusal refusal) {
  queued_.push_back(message_bytes(refusal));
  end(std::move(refusal.reason));
}

void Link::take(const Hello& hello) {
  expect(!is_greeted_);
  if (!was_dialed()) peer_.name = hello.name;
  peer_.writer = writer_for(hello.name, hello.state.generation);
  peer_run_ = hello.run;
  peer_generation_ = hello.state.generation;

  const bool is_admitted = site_.ledger.member_state().generation != 0;
  std::optional<Refusal> refusal = mismatch(site_, hello, dialed_);
  if (!refusal && is_admitted && peer_generation_ != 0) {
    site_.note_shared(hello.applied);
    refusal = exclusion(site_, hello);
  }
  if (refusal) {
    refuse(*refusal);
    return;
  }
  is_greeted_ = true;
  if (peer_generation_ == 0) {
    const Message answer = welcome_newcomer(site_, hello);
    queued_.push_back(message_bytes(answer));
    end(std::holds_alternative<Refusal>(answer) ? std::get<Refusal>(answer).reason : "");
  } else if (is_admitted && agrees_with(hello.applied)) {
    site_.merge(hello.state.roster);
    site_.note_linked();
    reporter_.emplace(site_, feed_.emplace(site_, hello), peer_.writer);
  }
}

void Link::take(const Refusal& refusal) {
  end(refusal.reason);
  if (refusal.halts && is_greeted_) site_.halt(problem_);
}

void Link::take(const Welcome& welcome) {
  expect(is_greeted_);
  accept_welcome(site_, welcome);
  end("");
}

bool Link::agrees_with(const VersionVector& vector) {
  if (auto objection = objection_to(site_, peer_, vector)) refuse(std::move(*objection));
  return !is_over_;
}

void Link::take(Report report) {
  const bool is_news = report.ack.has_value();
  if (report.ack) acks_[report.writer] = *report.ack;
  const auto ack = acks_.find(report.writer);
  expect(ack != acks_.end() && acks_.size() <= wire::kMaxElements);
  if (is_news && report.writer == peer_.writer) {
    if (!agrees_with(ack->second.durable)) return;
    feed_->acknowledge(ack->second.durable);
  }
  if (!is_news) report.ack = ack->second;
  site_.reports.take(report, site_.now, site_.keyspace.now());
}

void Link::take(const Data& data) {  // NOLINT(*-to-static): a false alarm
  std::visit([&](const auto& held) { take_entry(held, data.entry.bytes); },
             read_entry(data.entry.bytes));
}

void Link::take_entry(const Batch& batch, std::string_view entry) {
  feed_->note_held(batch.writer, batch.head);
  const Intake intake = take_batch(site_, peer_, batch, entry);
  if (intake.refusal) refuse(*intake.refusal);
  if (intake.is_early) reporter_->note_dropped(batch.writer);
  if (intake.stored) reporter_->owe(*intake.stored);
}

std::optional<std::string> Link::next_fetch() {
  if (!offer_ || site_.snapshot_source != nullptr || site_.ledger.is_loading()) return std::nullopt;
  if (must_wait(site_, peer_.writer, offer_->clock)) {
    reporter_->note_dropped(peer_.writer);
    return std::nullopt;
  }
  offer_.reset();
  site_.snapshot_source = this;
  return message_bytes(Fetch());
}

void Link::stop_fetching() {
  if (site_.snapshot_source == this) site_.snapshot_source = nullptr;
  is_staging_ = false;
}

void Link::take(const Withdrawal& /*withdrawal*/) {
  offer_.reset();
  stop_fetching();
}

// A `Fetch` that crossed a `Withdrawal` may bring a snapshot that is no longer expected.
void Link::take_entry(const Chunk& chunk, std::string_view entry) {
  if (site_.snapshot_source != this) {
    end("");
    return;
  }
  expect(chunk.is_first != is_staging_);
  stage_chunk(site_, peer_, chunk, entry);
  is_staging_ = true;
  offer_.reset();
}

void Link::take_entry(const SnapshotEnd& end, std::string_view entry) {
  expect(is_staging_);
  stop_fetching();
  const Intake intake = take_snapshot(site_, peer_, end, entry);
  if (intake.refusal) refuse(*intake.refusal);
  if (intake.is_early) this->end("its snapshot is from too far in the future");
  if (!intake.stored) return;
  feed_->acknowledge(end.history.applied);
  reporter_->owe(*intake.stored);
}

void Link::take_entry(const MemberState& /*state*/, std::string_view /*entry*/) { expect(false); }

}  // namespace joinery::replication
