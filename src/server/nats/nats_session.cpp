#include "server/nats/nats_session.hpp"

#include "server/log.hpp"

namespace joinery::server {
namespace {

using replication::hub::kStoredLanes;
using Loss = replication::hub::Hub::Loss;

// The subscriptions are the stored lanes, then this one, and then the live lane's.
constexpr std::size_t kReplies = kStoredLanes.size();

constexpr Milliseconds kPatience = 5000;
constexpr Milliseconds kTimeToOpen = 1500;
constexpr Milliseconds kLongestPatience = 40'000;
constexpr Milliseconds kTimeForServers = 10'000;  // They may only be starting.
constexpr Milliseconds kTimeToBeMade = 200;
constexpr Milliseconds kLongTurn = 1000;
constexpr Milliseconds kLongestHeartbeat = 60'000;

}  // namespace

NatsSession::NatsSession(NatsDialer& dialer, Node& node, StreamMemory& memory, Traffic& traffic)
    : dialer_(dialer),
      node_(node),
      hub_(*node.replica().hub()),
      memory_(memory),
      traffic_(traffic),
      jetstream_(cluster_name(node.options()), node.options().name, node.options().nats.domain),
      inbox_(fmt::format("_INBOX.{:016x}.", node.keyspace().random()())),
      heartbeat_(std::min(2 * hub_.pace().beat, kLongestHeartbeat)) {
  std::vector<std::string> subjects;
  for (const Lane lane : kStoredLanes)
    subjects.push_back(inbox_ + std::to_string(static_cast<int>(lane)));
  subjects.push_back(inbox_ + "r.*");
  for (std::string& subject : jetstream_.live_subjects()) subjects.push_back(std::move(subject));
  dialer_.begin(std::move(subjects), node.keyspace().random());
}

void NatsSession::resume() {
  const Milliseconds now = node_.steady_time();
  const bool was_held_up = now - std::exchange(resumed_at_, now) > kLongTurn;
  if (!connection_) {
    connection_ = dialer_.resume(now);
    if (!connection_) {
      hub_.step();
      return;
    }
    look_at_stream();
  }
  const auto is_receptive = [this] { return !node_.is_congested() && hub_.is_receptive(); };
  if (messages_.empty()) messages_ = connection_->take_messages();
  for (; !messages_.empty() && is_receptive(); messages_.pop_front()) take(messages_.front());
  if (connection_->failure()) throw NatsFailure(*connection_->failure());
  if (!is_receptive() || was_held_up) heard_at_ = now;  // It is this node that is not listening.
  check_times();
  hub_.step();
  if (has_stream_) {
    open_lanes();
    publish_pieces();
  }
  connection_->flush();
}

void NatsSession::take(const nats::Message& message) {
  traffic_.received += message.subject.size() + message.reply.size() + message.data.size();
  if (message.subscription < kReplies) {
    take_delivery(kStoredLanes.at(message.subscription), message);
  } else if (message.subscription == kReplies) {
    take_reply(message);
  } else {
    hub_.receive(Lane::live, message.data, 0);
  }
}

void NatsSession::take_reply(const nats::Message& message) {
  if (!message.status.empty())
    throw NatsFailure("JetStream does not answer: it is off, starting or out of reach");
  const auto found =
      handlers_.find(std::strtoull(&message.subject[message.subject.rfind('.') + 1], nullptr, 10));
  if (found == handlers_.end()) return;
  heard_at_ = node_.steady_time();
  give_up_overtaken(found->second.made_at);
  handlers_.extract(found).mapped().handler(message.data);
}

// For a while after it has lost a server, NATS may still give that one a new consumer to make.
void NatsSession::give_up_overtaken(Milliseconds answered_request_at) {
  std::erase_if(handlers_, [&](const auto& entry) {
    const auto& [handler, made_at, opens] = entry.second;
    if (answered_request_at - made_at <= (opens ? kTimeToOpen : kPatience)) return false;
    if (!opens) throw NatsFailure("a request was lost");
    if (consumers_.at(*opens).delivered == 0) consumers_.erase(*opens);
    return true;
  });
}

void NatsSession::take_delivery(Lane lane, const nats::Message& message) {
  const auto found = consumers_.find(lane);
  if (found == consumers_.end()) return;
  Consumer& consumer = found->second;
  consumer.heard_at = node_.steady_time();
  const auto require_all = [](bool has_all) {
    if (!has_all) throw NatsFailure("a message was lost on its way from the stream");
  };
  if (message.status.empty()) {
    heard_at_ = consumer.heard_at;
    const JetStream::Delivery delivery = JetStream::read_delivery(message.reply);
    require_all(delivery.count == ++consumer.delivered);
    last_place_ = std::max(last_place_, delivery.place);
    hub_.receive(lane, message.data, delivery.place);
    hub_.set_drained(lane, delivery.pending == 0);
  } else if (message.status != "100") {
    throw NatsFailure("the stream or its consumer is gone");
  } else if (const std::string& go_on = message.reply.empty() ? message.stalled_on : message.reply;
             !go_on.empty()) {
    publish(go_on, "", "");
  } else {
    require_all(message.last_delivered == std::to_string(consumer.delivered));
    hub_.set_drained(lane, true);
  }
}

// It must never ask with a `subjects_filter`: that can crash NATS 2.9.10, if another member is just
// making the stream.
void NatsSession::look_at_stream() {
  next_look_.reset();
  request(jetstream_.ask_info(), [this, asked_at = node_.steady_time()](std::string_view reply) {
    const std::optional<JetStream::StreamInfo> info = jetstream_.read_info(reply);
    if (info && !info->is_being_made) {
      take_stream_info(*info, asked_at);
    } else if (has_stream_) {
      throw NatsFailure("the stream is gone");
    } else if (info) {
      next_look_ = node_.steady_time() + kTimeToBeMade;
    } else {
      create_stream();
    }
  });
}

void NatsSession::take_stream_info(const JetStream::StreamInfo& info, Milliseconds asked_at) {
  memory_.missing_since.reset();
  check_consumers(asked_at);
  notice_losses(info);
  last_place_ = std::max(last_place_, info.last);
  if (!std::exchange(has_stream_, true))
    hub_.connect(std::min(connection_->max_payload(), info.max_message));
  next_look_ = node_.steady_time() + heartbeat_;
}

// After a refusal it looks again before it gives way, since another member's stream may be what has
// taken the room or the subjects.
void NatsSession::create_stream() {
  const Milliseconds now = node_.steady_time();
  memory_.missing_since = memory_.missing_since.value_or(now);
  if (obstacle_) plan_.give_way_to(*obstacle_, now - *memory_.missing_since > kTimeForServers);
  request(jetstream_.ask_stream(plan_), [this](std::string_view reply) {
    const JetStream::Creation creation = JetStream::read_creation(reply);
    obstacle_ = creation.obstacle;
    if (creation.is_made) {
      log::info("made the stream {}, of {} MiB on {} of NATS's servers", jetstream_.stream(),
                plan_.max_bytes() >> 20U, plan_.replicas());
    }
    look_at_stream();
  });
}

void NatsSession::notice_losses(const JetStream::StreamInfo& info) {
  const bool is_new = !memory_.created.empty() &&
                      (info.created != memory_.created || info.last < memory_.oldest_status);
  if (is_new && has_stream_) throw NatsFailure("the stream has been replaced");
  if (is_new) memory_.last_status = 0;
  if (is_new || (memory_.oldest_status != 0 && info.first > memory_.oldest_status)) {
    const bool is_ageing = info.is_full && !is_new;
    if (!is_ageing) log::info("the stream has lost messages; posting again what others may lack");
    const Loss loss = is_ageing ? Loss::oldest : Loss::posts;
    hub_.note_loss(is_new ? Loss::sequence : loss);
    memory_.last_status = 0;
  }
  memory_.created = info.created;
  memory_.oldest_status = memory_.last_status;
}

void NatsSession::open_lanes() {
  for (const Lane lane : kStoredLanes) {
    const std::optional<std::uint64_t> start = hub_.start_of(lane);
    if (!start || !consumers_.try_emplace(lane, Consumer{.heard_at = node_.steady_time()}).second)
      continue;
    // The stream may have been rolled back. NATS 2.11 would wait for it to reach that place again.
    const std::uint64_t after = std::min(*start, last_place_);
    request(jetstream_.ask_consumer(lane, after, inbox_ + std::to_string(static_cast<int>(lane)),
                                    heartbeat_),
            [this, lane](std::string_view reply) {
              if (JetStream::read_consumer(reply) && consumers_.at(lane).delivered == 0)
                hub_.set_drained(lane, true);
              is_working_ = true;
            });
    handlers_.at(requests_).opens = lane;
  }
}

void NatsSession::publish_pieces() {
  while (std::optional<replication::hub::Piece> piece = hub_.next_piece()) {
    std::string subject = jetstream_.subject_of(*piece);
    if (piece->lane == Lane::live) {
      publish(subject, "", piece->bytes);
      continue;
    }
    request({std::move(subject), std::move(piece->bytes)},
            [this, lane = piece->lane, number = ++published_](std::string_view reply) {
              const std::uint64_t place = JetStream::read_confirmation(reply);
              if (number != ++confirmed_)
                throw NatsFailure("a message was lost on its way to the stream");
              if (lane == Lane::status) memory_.last_status = place;
              if (memory_.oldest_status == 0) memory_.oldest_status = memory_.last_status;
              hub_.confirm();
            });
  }
}

// On a slow line all of this comes late, but in order. So a consumer is dead only if the answer to
// a later request has overtaken its heartbeat.
void NatsSession::check_consumers(Milliseconds answered_request_at) const {
  for (const auto& entry : consumers_) {
    if (answered_request_at - entry.second.heard_at > heartbeat_ + kPatience)
      throw NatsFailure("a consumer has fallen silent");
  }
}

void NatsSession::check_times() {
  const Milliseconds now = node_.steady_time();
  const Milliseconds patience = std::min(kPatience * (1 + memory_.silences), kLongestPatience);
  if (!handlers_.empty() && now - heard_at_ > patience) {
    ++memory_.silences;
    throw NatsFailure("JetStream has fallen silent");
  }
  if (handlers_.empty() && now - began_at_ > kLongestPatience) memory_.silences = 0;
  if (next_look_ && now >= *next_look_) look_at_stream();
}

void NatsSession::request(const JetStream::Request& request, Handler handler) {
  if (handlers_.empty()) heard_at_ = node_.steady_time();
  handlers_[++requests_] = {std::move(handler), node_.steady_time()};
  publish(request.subject, inbox_ + "r." + std::to_string(requests_), request.body);
}

void NatsSession::publish(std::string_view subject, std::string_view reply, std::string_view data) {
  traffic_.sent += subject.size() + reply.size() + data.size();
  connection_->publish(subject, reply, data);
}

}  // namespace joinery::server
