#include "replication/hub/announcer.hpp"

#include "replication/hub/pace.hpp"

namespace joinery::replication::hub {

void Announcer::start_over() {
  posted_.reset();
  asked_.clear();
}

void Announcer::renew() { news_due_ = news_due_.value_or(site_.now + Pace(site_).beat); }

void Announcer::step(const Bookmark& bookmark) {
  const Ledger& ledger = site_.ledger;
  const Pace pace(site_);
  const auto about = [&](Milliseconds time) {  // So that members do not all speak at once.
    return site_.now + time -
           static_cast<Milliseconds>(site_.keyspace.random()() %
                                     static_cast<std::uint64_t>(time / 4));
  };
  const bool has_arrived =
      !posted_ || posted_->state.generation != ledger.member_state().generation;
  // Until it is loaded, a snapshot is durable and yet cannot be read.
  if (!ledger.is_loading()) {
    const bool is_urgent =
        has_arrived || posted_->state.halted_by != ledger.member_state().halted_by ||
        posted_->pauses != site_.pauses || posted_->ack.roster != ledger.durable().roster ||
        posted_->ack.start != ledger.durable().start;
    if (!is_urgent && !news_due_ &&
        (posted_->bookmark.published != bookmark.published || posted_->ack != ledger.durable()))
      news_due_ = about(pace.news);
    if (is_urgent ||
        (!site_.is_halted() && site_.now >= news_due_.value_or(posted_at_ + pace.reminder)))
      post_status(bookmark);
    answer(bookmark);
  }
  if (posted_ && (has_arrived || site_.now >= next_beat_)) {
    beat("", {.has_arrived = has_arrived});
    next_beat_ = about(pace.beat);
  }
}

void Announcer::take_leave(const Bookmark& bookmark) {
  if (!site_.ledger.is_loading()) post_status(bookmark);
  beat("", {.is_leaving = true});
}

Status Announcer::status(const Bookmark& bookmark) {
  const Ledger& ledger = site_.ledger;
  return {ledger.member_state(), ++site_.serial, ledger.durable_time(),
          ledger.durable(),      bookmark,       site_.pauses};
}

void Announcer::post_status(const Bookmark& bookmark) {
  outbox_.post(Lane::status, "", posted_.emplace(status(bookmark)));
  posted_at_ = site_.now;
  news_due_.reset();
}

void Announcer::beat(const std::string& to, Heartbeat beat) {
  if (!posted_ || site_.is_halted()) return;
  beat.wall_time = site_.keyspace.now();
  beat.status = posted_->serial;
  if (posted_->ack == site_.ledger.durable()) {
    beat.serial = ++site_.serial;
    beat.time = site_.ledger.durable_time();
  }
  outbox_.post(Lane::live, to, beat);
}

void Announcer::take(const std::string& asker, const StatusRequest& question) {
  join(asked_.try_emplace(asker, Asked{question.batches}).first->second.latest, question.batches);
}

void Announcer::answer(const Bookmark& bookmark) {
  const VersionVector& durable = site_.ledger.durable().durable;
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
