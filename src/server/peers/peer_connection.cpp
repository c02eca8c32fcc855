#include "server/peers/peer_connection.hpp"

namespace joinery::server {
namespace {

// No more is taken from the journal until this much has left, so a slow peer costs no memory.
constexpr std::size_t kSendBuffer = 262'144;

// This much of an unfinished message is more than a heartbeat, and so counts as progress.
constexpr std::size_t kLargePart = 1024;

// Past this much of one peer's messages, clients get a turn.
constexpr std::size_t kReadAtOnce = 262'144;

constexpr Milliseconds kTimeToAnswer = 5000;

// For the last words to be read by the other end.
constexpr Milliseconds kLastWords = 500;

}  // namespace

PeerConnection::PeerConnection(Connection connection, std::string dialed, Node& node,
                               Traffic& traffic, std::function<void()> request_turn)
    : connection_(std::move(connection)),
      dialed_(std::move(dialed)),
      node_(node),
      traffic_(traffic),
      request_turn_(std::move(request_turn)),
      challenge_(node.options().peer_secret, node.options().other_peer_secret, !dialed_.empty()),
      began_at_(node.steady_time()) {
  append_frames(leaving_, challenge_.opening());
  connection_->start({.opened =
                          [this] {
                            is_open_ = true;
                            request_turn_();
                          },
                      .received = [this] { read(); },
                      .sent = request_turn_,
                      .ended =
                          [this](const std::string& cause) {
                            close(cause.empty() ? "the other end closed the connection" : cause);
                            request_turn_();
                          }});
}

void PeerConnection::read() {
  has_unread_ = node_.is_busy() || !is_receptive();
  if (has_unread_) return;
  node_.read_clocks();
  if (link_ != nullptr) link_->hear();
  Inbox& inbox = connection_->inbox;
  std::string_view input = inbox.bytes();
  try {
    while (!is_over()) {
      has_unread_ = !is_receptive() || inbox.size() - input.size() >= kReadAtOnce;
      if (has_unread_) break;
      const auto message =
          frames_.next(input, is_stranger() ? Challenge::kMaxMessage : replication::kMaxMessage);
      if (!message) break;
      take(*message);
    }
    if (link_ != nullptr && input.size() > kLargePart) link_->note_part();
  } catch (const DecodeError&) {
    fail("the other end is not a Joinery peer port, or only one end uses TLS");
  } catch (const Challenge::Failed& failed) {
    append_frames(leaving_, "refused");
    fail(failed.what());
  }
  const std::size_t used = is_over() ? inbox.size() : inbox.size() - input.size();
  traffic_.received += used;
  inbox.consume(used);
  request_turn_();
}

void PeerConnection::take(std::string_view message) {
  if (link_ != nullptr) {
    link_->receive(message);
    return;
  }
  if (const std::string answer = challenge_.answer(message); !answer.empty())
    append_frames(leaving_, answer);
  if (!challenge_.is_passed()) return;
  link_ = &node_.replica().open(dialed_);
  if (node_.options().checks_peer_names) {
    link_->require_name(
        [this](std::string_view name) { return connection_->is_certified_as(name); });
  }
}

void PeerConnection::fail(std::string cause) {
  if (link_ == nullptr) {
    failure_ = std::move(cause);
  } else {
    link_->end("a frame is too long");
  }
}

void PeerConnection::resume() {
  if (has_unread_ && !is_closed_ && !node_.is_congested()) read();
  const Milliseconds now = node_.steady_time();
  if (is_stranger() && now - began_at_ > kTimeToAnswer)
    close("there was no answer within 5 seconds");
  if (is_standby_ && link_ == nullptr && node_.replica().has_link_to(dialed_)) close("");
  if (!over_at_ && is_over()) over_at_ = now;
  if (now - over_at_.value_or(now) > kLastWords) close("");
  if (is_closed_ || !is_open_) return;

  flush();
  if (!node_.is_congested() && !has_unread_) {
    connection_->receive();
  } else if (link_ != nullptr) {
    link_->hear();  // It is this node that is not listening.
  }
}

// A large message is framed as it leaves, and not all at once.
void PeerConnection::fill_send_buffer() {
  while (link_ != nullptr && leaving_.size() < kSendBuffer) {
    if (unframed_.empty()) {
      std::optional<std::string> message = link_->next_message();
      if (!message) return;
      unframed_ = message_ = std::move(*message);
    }
    append_frame(leaving_, unframed_);
    if (unframed_.empty()) std::string().swap(message_);
  }
}

void PeerConnection::flush() {
  if (connection_->unsent() > 0 || has_finished_) return;
  fill_send_buffer();
  if (!leaving_.empty()) {
    traffic_.sent += leaving_.size();
    connection_->send(leaving_);
  } else if (is_over()) {
    has_finished_ = true;
    connection_->finish_sending();
  }
}

void PeerConnection::close(const std::string& cause) {
  if (std::exchange(is_closed_, true)) return;
  connection_->close();
  if (link_ != nullptr) {
    node_.replica().close(*std::exchange(link_, nullptr), cause);
  } else if (!failure_.empty()) {
    node_.replica().note_problem(dialed_, failure_);
  } else if (!cause.empty() && (!dialed_.empty() || !is_open_)) {  // A caller may just hang up.
    node_.replica().note_problem(dialed_, cause);
  }
}

}  // namespace joinery::server
