#include "replication/hub/announcer.hpp"

#include "replication/hub/pace.hpp"

namespace joinery::replication::hub {

void Announcer::start_over() {
  posted_.reset();
  asked_.clear();
}

void Announcer::renew() {
  news_due_ = news_due_.value_or(core_.env.now() + Pace(core_.ledger).beat);
}

void Announcer::step(const Bookmark& bookmark) {
  const Ledger& ledger = core_.ledger;
  const Pace pace(core_.ledger);
  const auto about = [&](Milliseconds time) {  // So that members do not all speak at once.
    return core_.env.now() + time -
           static_cast<Milliseconds>(core_.env.keyspace().random()() %
                                     static_cast<std::uint64_t>(time / 4));
  };
  const bool has_arrived =
      !posted_ || posted_->state.generation != ledger.member_state().generation;
  // Until it is loaded, a snapshot is durable and yet cannot be read.
  if (!ledger.is_loading()) {
    const bool is_urgent = has_arrived ||
                           posted_->state.halted_by != ledger.member_state().halted_by ||
                           posted_->pauses != core_.pause_control.pauses() ||
                           posted_->ack.roster != ledger.durable().roster ||
                           posted_->ack.start != ledger.durable().start;
    if (!is_urgent && !news_due_ &&
        (posted_->bookmark.published != bookmark.published || posted_->ack != ledger.durable()))
      news_due_ = about(pace.news);
    if (is_urgent || (!core_.self.is_halted() &&
                      core_.env.now() >= news_due_.value_or(posted_at_ + pace.reminder)))
      post_status(bookmark);
    answer(bookmark);
  }
  if (posted_ && (has_arrived || core_.env.now() >= next_beat_)) {
    beat("", {.has_arrived = has_arrived});
    next_beat_ = about(pace.beat);
  }
}

void Announcer::take_leave(const Bookmark& bookmark) {
  if (!core_.ledger.is_loading()) post_status(bookmark);
  beat("", {.is_leaving = true});
}

Status Announcer::status(const Bookmark& bookmark) {
  const Ledger& ledger = core_.ledger;
  return {ledger.member_state(),
          core_.reports.next_serial(),
          ledger.durable_time(),
          ledger.durable(),
          bookmark,
          core_.pause_control.pauses()};
}

void Announcer::post_status(const Bookmark& bookmark) {
  outbox_.post(Lane::status, "", posted_.emplace(status(bookmark)));
  posted_at_ = core_.env.now();
  news_due_.reset();
}

void Announcer::beat(const std::string& to, Heartbeat beat) {
  if (!posted_ || core_.self.is_halted()) return;
  beat.wall_time = core_.env.wall_time();
  beat.status = posted_->serial;
  if (posted_->ack == core_.ledger.durable()) {
    beat.serial = core_.reports.next_serial();
    beat.time = core_.ledger.durable_time();
  }
  outbox_.post(Lane::live, to, beat);
}

void Announcer::take(const std::string& asker, const StatusRequest& request) {
  join(asked_.try_emplace(asker, Asked{request.batches}).first->second.latest, request.batches);
}

void Announcer::answer(const Bookmark& bookmark) {
  const VersionVector& durable = core_.ledger.durable().durable;
  for (auto at = asked_.begin(); at != asked_.end();) {
    auto& [asker, asked] = *at;
    if (covers(durable, asked.oldest)) {
      outbox_.post(Lane::live, asker, status(bookmark));
      asked.oldest = asked.latest;
    }
    at = covers(durable, asked.latest) ? asked_.erase(at) : std::next(at);
  }
}

}  // namespace joinery::replication::hub
