#include "replication/hub/hub.hpp"

#include <fmt/core.h>
#include <boost/hana/functional/overload.hpp>

namespace joinery::replication::hub {
namespace {

constexpr Milliseconds kReviewInterval = 10;
constexpr std::size_t kMaxQueuedBytes = std::size_t{8} << 20U;

}  // namespace

void Hub::connect(std::size_t max_payload) {
  outbox_.restart(max_payload);
  announcer_.start_over();
  repair_requester_.start_over();
  problem_.clear();
}

void Hub::disconnect(const std::string& cause) {
  outbox_.restart(0);
  publisher_.go_on_from(publisher_.published());
  repairs_.clear();
  directory_.mark_all_away();
  for (Reading& each : readings_)
    each.is_drained = each.has_been_drained = each.was_drained = false;
  problem_ = printable(cause);
}

void Hub::note_loss(Loss loss) {
  if (loss == Loss::oldest) {
    announcer_.renew();
    return;
  }
  publisher_.start_over();
  announcer_.start_over();
  repair_requester_.start_over();
  if (loss != Loss::sequence) return;
  for (Reading& each : readings_) each.place = 0;
  safe_ = unsafe_ = {};
}

std::optional<std::uint64_t> Hub::start_of(Lane lane) const {
  if (lane == Lane::status) return 0;
  const MemberState& state = core_.ledger.member_state();
  const bool is_ready =
      is_speaking() && state.generation != 0 && (lane == Lane::mail || !state.is_joining);
  return is_ready ? std::optional(reading(lane).place) : std::nullopt;
}

void Hub::set_drained(Lane lane, bool is_drained) {
  Reading& read = reading(lane);
  read.is_drained = is_drained;
  read.was_drained |= is_drained;
  read.has_been_drained |= is_drained;
  if (!is_speaking() || std::exchange(has_spoken_, true)) return;
  core_.self.record_linked();
}

void Hub::receive(Lane lane, std::string_view piece, std::uint64_t place) {
  reading(lane).place = place;
  if (lane == Lane::live && !is_speaking()) return;
  try {
    if (const auto bytes = reading(lane).reassembler.add(piece, core_.env.now()))
      take(lane, read_post(*bytes));
  } catch (const DecodeError& error) {
    note_unreadable(error);
  }
}

bool Hub::is_receptive() const { return receiver_.queued_bytes() < kMaxQueuedBytes; }

void Hub::work() try { receiver_.work(); } catch (const DecodeError& error) {
  note_unreadable(error);
}

void Hub::note_unreadable(const DecodeError& error) {
  if (std::exchange(unreadable_, error.what()) != error.what())
    core_.env.warn(fmt::format("passing over a post that cannot be read: {}", error.what()));
}

void Hub::take(Lane lane, const Post& post) {
  const Sender& sender = post.sender;
  if (sender.run == core_.ledger.run()) return;
  if (const auto* status = std::get_if<Status>(&post.body)) {
    if (sender.name != core_.env.name()) {
      directory_.take(sender, *status);
    } else if (lane == Lane::status) {
      take_own(sender, *status);
    }
  } else if (!core_.self.is_halted() && sender.name != core_.env.name() &&
             directory_.admits(sender)) {
    std::visit(boost::hana::overload(
                   [](const Status&) {},
                   [&](const Heartbeat& beat) {
                     directory_.take(sender, beat);
                     if (!beat.has_arrived) return;
                     announcer_.beat(sender.name);
                     messenger_.post_sum(sender.name);
                   },
                   [&](const StatusRequest& request) { announcer_.take(sender.name, request); },
                   [&](const Batches& batches) { receiver_.take(sender, batches); },
                   [&](const RepairPart& part) { receiver_.take(sender, part); },
                   [&](const RepairRequest& request) { repairs_.take(sender, request); },
                   [&](const RepairReceipt& receipt) { repairs_.take(sender, receipt); },
                   [&](const Reads& reads) { core_.reads.take(reads); },
                   [&](const RefusalPost& refused) { directory_.take(sender, refused); },
                   [&](const InterestBucket& bucket) { core_.interests.take(bucket); },
                   [&](const Packet& packet) { core_.packets.take(packet, sender.peer()); },
                   [&](const auto& other) { messenger_.take(sender, other); }),
               post.body);
  }
}

// A status under this node's name: from an earlier run, or from a duplicate.
void Hub::take_own(const Sender& sender, const Status& status) {
  const MemberState& state = core_.ledger.member_state();
  const bool is_own = state.generation != 0 && sender.generation == state.generation &&
                      sender.origin == state.origin && status.state.halted_by.empty();
  if (is_own) core_.self.check_for_own_fork(status.ack.durable);
  if (is_speaking()) {
    if (!core_.self.is_halted()) announcer_.renew();  // The hub now has that one instead.
  } else if (is_own && !has_spoken_) {
    safe_ = unsafe_ = status.bookmark;
    reading(Lane::batches).place = status.bookmark.batches;
    reading(Lane::mail).place = status.bookmark.mail;
    publisher_.go_on_from(status.bookmark.published);
  }
}

void Hub::step() {
  if (core_.env.now() >= next_review_) review();
  if (!is_speaking() || has_taken_leave_) return;
  announcer_.step(bookmark());
  if (!core_.self.is_halted()) messenger_.step();
}

void Hub::review() {
  next_review_ = core_.env.now() + kReviewInterval;
  for (Reading& each : readings_) each.reassembler.review(core_.env.now());
  receiver_.review(reading(Lane::mail).is_drained);
  if (!is_speaking() || core_.self.is_halted()) return;
  directory_.review();
  repairs_.review();
  post_reads();
  messenger_.review(can_all_read_level_two());

  // A newcomer's snapshot will hold what is on the hub now.
  const bool is_joining = core_.ledger.member_state().is_joining;
  if (is_joining && !core_.ledger.is_staging())
    reading(Lane::batches).place = reading(Lane::status).place;
  if (receiver_.is_idle() && reading(Lane::mail).was_drained &&
      (is_joining || reading(Lane::batches).was_drained) && repair_requester_.review()) {
    for (Reading& each : readings_) each.was_drained = each.is_drained;
  }
}

bool Hub::can_all_read_level_two() const {
  return std::ranges::all_of(core_.reports.all(), [](const auto& heard) {
    return traits_of(heard.second.report.ack->run).top_level > Level::one;
  });
}

// Every member gets each post, so a large fleet shares only a sample.
void Hub::post_reads() {
  const bool is_time =
      core_.env.now() >= next_reads_ && can_all_read_level_two() && outbox_.has_room();
  while (const std::optional<Reads> reads = core_.reads.next(reads_place_)) {
    if (!is_time) continue;
    outbox_.post(Lane::live, "", *reads);
    next_reads_ = core_.env.now() + core_.reports.survey_interval();
  }
}

std::optional<Piece> Hub::next_piece() {
  if (!is_speaking()) return std::nullopt;
  while (std::optional<Packet> packet = packets_.next()) {
    std::string to = name_of_writer(packet->to);
    outbox_.post(Lane::live, std::move(to), std::move(*packet));
  }
  if (outbox_.has_room() && !has_taken_leave_) {
    // A later request may replace one that waited for this node.
    const bool may_run_repairs = reading(Lane::mail).has_been_drained && !is_leaving_;
    is_repairs_turn_ = !is_repairs_turn_;
    const bool has_posted =
        !core_.self.is_halted() && ((may_run_repairs && is_repairs_turn_ && repairs_.step()) ||
                                    publisher_.step() || (may_run_repairs && repairs_.step()));
    const bool is_durable = core_.ledger.durable_extent() >= core_.ledger.journal_end();
    if (is_leaving_ && !has_posted && is_durable && outbox_.is_empty()) {
      has_taken_leave_ = true;
      if (!core_.self.is_halted()) announcer_.take_leave(bookmark());
    }
  }
  return outbox_.next_piece();
}

Bookmark Hub::bookmark() {
  for (int round = 0; round < 2 && core_.ledger.durable_extent() >= unsafe_until_; ++round) {
    safe_ = unsafe_;
    if (!receiver_.is_idle()) break;  // Some of what has been read is not yet in the journal.
    unsafe_.batches = reading(Lane::batches).place;
    if (!core_.ledger.is_staging() && repairs_.is_empty()) unsafe_.mail = reading(Lane::mail).place;
    unsafe_until_ = core_.ledger.journal_end();
  }
  return {safe_.batches, safe_.mail, publisher_.published()};
}

std::optional<std::uint64_t> Hub::publishing_after() const {
  if (!is_speaking() || core_.self.is_halted() || publisher_.is_paused()) return std::nullopt;
  return publisher_.published();
}

void Hub::describe(PeerStatus& status) const {
  const std::string& name = status.peer.name;
  const Directory::Contact& contact = directory_.contact_of(name);
  if (contact.heard_at) status.silence = core_.env.now() - *contact.heard_at;
  status.is_in_snapshot =
      repairs_.is_sending_snapshot_to(name) || receiver_.snapshot_sender() == name;
  for (const std::string* cause : {&contact.last_refusal, &contact.problem, &problem_}) {
    if (!cause->empty()) status.problem = *cause;
  }
  if (!is_present(name) || !status.problem.empty()) return;
  status.link = "up";
  status.clock_skew = contact.clock_skew;
}

void Hub::ask_about(std::uint64_t batch) {
  if (!is_speaking() || (batch <= asked_about_ && core_.env.now() - asked_at_ < pace().beat))
    return;
  asked_about_ = std::max(asked_about_, batch);
  asked_at_ = core_.env.now();
  outbox_.post(Lane::live, "", StatusRequest{{{core_.ledger.writer(), {batch}}}});
}

}  // namespace joinery::replication::hub
