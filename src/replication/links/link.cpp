#include "replication/links/link.hpp"

#include "replication/membership/admission.hpp"
#include "replication/membership/refusals.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

constexpr Milliseconds kSilentAfter = 5000;
constexpr Milliseconds kDroppedAfter = 30'000;

void expect(bool is_in_turn) {
  if (!is_in_turn) keyspace::ByteReader::refuse("it came out of turn");
}

std::string silence_text(Milliseconds time) {
  return fmt::format("nothing was heard for {} seconds", time / 1000);
}

}  // namespace

Link::Link(Core& core, const std::set<ReplicaId>& linked_writers, std::string dialed)
    : core_(core),
      linked_writers_(linked_writers),
      dialed_(std::move(dialed)),
      heard_at_(core.env.listening_time()),
      peer_{.name = dialed_} {
  queued_.push_back(message_bytes(hello_from(core)));
}

void Link::hear() {
  heard_at_ = core_.env.listening_time();
  if (!is_silent()) return;
  state_ = State::up;
  problem_.clear();
}

void Link::receive(std::string_view message) {
  invariant(is_receptive(), "a link's messages are taken in order");
  hear();
  review();
  if (is_over()) return;
  try {
    const Message read = read_message(message);
    expect(is_up() || std::holds_alternative<Hello>(read) ||
           std::holds_alternative<Refusal>(read) || std::holds_alternative<Welcome>(read));
    std::visit([this](const auto& held) { take(held); }, read);
  } catch (const DecodeError& error) {
    refuse(error);
  }
}

void Link::work() {
  if (is_receptive() && !(incoming_ && incoming_->may_finish())) return;
  if (!is_receptive()) hear();  // It is this node that is not listening.
  review();
  try {
    if (arrival_) take_arrival();
    finish_snapshot();
  } catch (const DecodeError& error) {
    refuse(error);
  }
}

std::optional<std::string> Link::next_message() {
  if (!queued_.empty()) {
    std::string message = std::move(queued_.front());
    queued_.pop_front();
    return message;
  }
  if (!is_up() || core_.self.is_halted() || !can_peer_read()) return std::nullopt;
  if (auto report = reporter_->next_message()) return report;
  if (auto acceptance = accept_offer()) return acceptance;
  if (auto message = next_for_subscribers()) return message;
  if (auto packet = packets_->next()) return message_bytes(std::move(*packet));
  // The journal is also trimmed by what the peer acknowledges on other links.
  if (const Ack* ack = core_.reports.ack_of(peer_.writer, peer_run_))
    feed_->acknowledge(ack->durable);
  // After a cut, the peer must know what is hot here before the backlog makes it evict.
  if (auto reads = reads_place_ < reads_kept_at_first_ ? next_reads() : std::nullopt) return reads;
  if (auto data = feed_->next_message()) return data;
  if (const auto kept = bundles_->next()) return message_bytes(kept->bundle);
  return next_reads();
}

// These go before batches, so that whoever sees a write also knows what had been subscribed to.
std::optional<std::string> Link::next_for_subscribers() {
  if (const auto receipt = std::exchange(owed_receipt_, std::nullopt))
    return message_bytes(*receipt);
  if (!knows_level_two()) return std::nullopt;
  const auto bucket = core_.interests.next(
      interests_place_, [this](const ReplicaId& writer) { return relays(writer); });
  return bucket ? std::optional(message_bytes(*bucket)) : std::nullopt;
}

bool Link::relays(const ReplicaId& writer) const {
  return writer == core_.ledger.writer() || (writer != peer_.writer && feed_->wants(writer));
}

// The peer may be the way to a member that this node has no link to.
bool Link::carries(const Bundle& bundle) const {
  return is_up() && knows_level_two() && relays(bundle.writer) &&
         std::ranges::any_of(bundle.to, [&](const ReplicaId& member) {
           return member == peer_.writer || !linked_writers_.contains(member);
         });
}

std::optional<std::string> Link::next_reads() {
  if (!knows_level_two() || !feed_->knows_wishes()) return std::nullopt;
  while (const std::optional<Reads> reads = core_.reads.next(reads_place_)) {
    if (reads->writer != peer_.writer && feed_->wants(reads->writer)) return message_bytes(*reads);
  }
  return std::nullopt;
}

void Link::review() {
  if (is_over()) return;
  const MemberState& own = core_.ledger.member_state();
  const Milliseconds silence = core_.env.listening_time() - heard_at_;
  if (core_.self.is_halted()) {
    refuse(refusals::halted(core_.env.name(), own));
  } else if (feed_ && own.roster.has_dismissed(peer_.name, peer_generation_)) {
    refuse(refusals::dismissed(peer_.name));
  } else if (feed_ && !can_peer_read()) {
    refuse(refusals::old_program(peer_.name, traits_of(peer_run_).top_level, core_.ledger.level()));
  } else if (const Milliseconds limit = feed_ ? kDroppedAfter : kSilentAfter; silence > limit) {
    end(silence_text(limit));
  } else if (is_up() && silence > kSilentAfter) {
    state_ = State::silent;
    problem_ = silence_text(kSilentAfter);
  }
}

void Link::end(std::string problem) {
  if (std::exchange(state_, State::over) == State::over) return;
  problem_ = printable(std::move(problem));
  arrival_.reset();
  incoming_.reset();
}

void Link::refuse(const DecodeError& error) {
  refuse(Refusal{fmt::format("{} cannot read a message: {}", core_.env.name(), error.what())});
}

void Link::refuse(Refusal refusal) {
  queued_.push_back(message_bytes(refusal));
  end(std::move(refusal.reason));
}

void Link::take(const Hello& hello) {
  expect(state_ == State::greeting);
  if (is_name_proven_ && !is_name_proven_(hello.name)) {
    refuse(Refusal{.reason = "the certificate of " + hello.name +
                             " does not have that name, which --peer-tls-check-name requires"});
    return;
  }
  if (!was_dialed()) peer_.name = hello.name;
  peer_.writer = writer_for(hello.name, hello.state.generation);
  peer_run_ = hello.run;
  peer_generation_ = hello.state.generation;

  const Admission admission = admit(core_, hello, dialed_);
  if (admission.refusal) {
    refuse(*admission.refusal);
  } else if (admission.verdict == Admission::Verdict::undecided) {
    state_ = State::awaiting_welcome;
  } else if (admission.verdict == Admission::Verdict::welcomed) {
    const MemberState& own = core_.ledger.member_state();
    queued_.push_back(message_bytes(Welcome{own.roster, own.origin}));
    end("");
  } else {
    core_.self.record_linked();
    feed_.emplace(core_, hello.name, hello.state.is_joining, hello.applied);
    reporter_.emplace(core_, *feed_, linked_writers_, peer_.writer);
    bundles_.emplace(core_.publications, [this](const Bundle& bundle) { return carries(bundle); });
    packets_.emplace(core_.packets, peer_.writer, [this] { return is_up() && knows_level_two(); });
    state_ = State::up;
  }
}

// Only a node of this cluster may tell this one to halt.
void Link::take(const Refusal& refusal) {
  const bool is_of_this_cluster = state_ != State::greeting;
  end(refusal.reason);
  if (refusal.halts && is_of_this_cluster) core_.self.halt(problem_);
}

void Link::take(const Welcome& welcome) {
  expect(state_ != State::greeting);
  core_.self.accept(welcome);
  end("");
}

void Link::take(Report report) {
  const bool has_new_ack = report.ack.has_value();
  if (has_new_ack) acks_[report.writer] = *report.ack;
  const auto ack = acks_.find(report.writer);
  expect(ack != acks_.end() && acks_.size() <= kMaxWriters);
  if (!has_new_ack) report.ack = ack->second;
  if (report.writer != peer_.writer) {
    core_.reports.take_relayed(report, core_.env.now(), core_.env.wall_time());
    return;
  }
  if (has_new_ack) {
    if (auto refusal = core_.self.check_for_fork(peer_, report.ack->durable)) {
      refuse(std::move(*refusal));
      return;
    }
    feed_->acknowledge(report.ack->durable);
  }
  core_.reports.take(report, core_.env.now(), core_.env.wall_time());
}

void Link::take(const Unwanted& unwanted) {
  feed_->set_unwanted(unwanted.writers);
  interests_place_ = 0;  // It may now want some that were passed over.
}

void Link::take(const Bundle& bundle) {
  core_.publications.take(bundle);
  owed_receipt_ = {bundle.run, bundle.serial};
}

void Link::take(const Data& data) {
  arrival_.emplace(core_.env, data.entry.bytes);
  take_arrival();
}

void Link::take_arrival() {
  if (!arrival_->prepare()) return;
  Arrival arrival = std::move(*arrival_);
  arrival_.reset();
  if (std::holds_alternative<Batch>(arrival.entry())) {
    take_batch(arrival);
  } else if (std::holds_alternative<Chunk>(arrival.entry())) {
    take_chunk(arrival);
  } else {
    expect(std::holds_alternative<SnapshotEnd>(arrival.entry()) && incoming_);
    incoming_->complete(std::move(arrival));
    finish_snapshot();
  }
}

void Link::take_batch(Arrival& arrival) {
  const auto& batch = std::get<Batch>(arrival.entry());
  feed_->note_held(batch.writer, batch.head);
  const Intake::Result result = core_.intake.take_batch(peer_, arrival);
  if (result.refusal) refuse(*result.refusal);
  if (result.must_wait) reporter_->note_dropped(batch.writer);
  if (result.stored) reporter_->owe(*result.stored);
}

std::optional<std::string> Link::accept_offer() {
  if (!offer_ || !core_.intake.may_ask_for_snapshot() ||
      !reporter_->has_reported(core_.intake.last_snapshot()))
    return std::nullopt;
  if (core_.clock_guard.must_wait(peer_.writer, offer_->clock)) {
    reporter_->note_dropped(peer_.writer);
    return std::nullopt;
  }
  offer_.reset();
  incoming_.emplace(core_.intake, peer_);
  return message_bytes(Acceptance());
}

void Link::take(const Withdrawal& /*withdrawal*/) {
  offer_.reset();
  incoming_.reset();
}

// An `Acceptance` that crossed a `Withdrawal` may bring a snapshot that is no longer expected.
void Link::take_chunk(const Arrival& arrival) {
  if (!incoming_) {
    end("");
    return;
  }
  incoming_->add(arrival);
  offer_.reset();
}

void Link::finish_snapshot() {
  if (!incoming_ || !incoming_->may_finish()) return;
  const Intake::Result result = incoming_->finish();
  incoming_.reset();
  if (result.refusal) refuse(*result.refusal);
  if (result.must_wait) end("its snapshot is from too far in the future");
  if (!result.stored) return;
  feed_->acknowledge(core_.intake.last_snapshot());
  reporter_->owe(*result.stored);
}

}  // namespace joinery::replication
