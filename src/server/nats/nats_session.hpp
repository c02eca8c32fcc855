#pragma once

#include "replication/hub/hub.hpp"
#include "server/nats/jetstream.hpp"
#include "server/nats/nats_dialer.hpp"
#include "server/node.hpp"
#include "server/transport.hpp"

namespace joinery::server {

/// What is known of the stream and the line, from one connection to the next.
struct StreamMemory {
  std::optional<Milliseconds> missing_since;
  int silences = 0;  ///< Each makes it more patient, in case the line is only slow.
  std::string created;
  std::uint64_t last_status = 0;    ///< The place of this node's.
  std::uint64_t oldest_status = 0;  ///< The same, as of the last look.
};

/// Carries the hub's posts over one connection. All of it throws `NatsFailure`, which ends it.
class NatsSession {
 public:
  NatsSession(NatsDialer& dialer, Node& node, StreamMemory& memory, Traffic& traffic);
  NatsSession(const NatsSession&) = delete;
  NatsSession& operator=(const NatsSession&) = delete;
  ~NatsSession() { dialer_.cancel(); }

  /// Takes in what has come, applies the limits on time, and publishes.
  void resume();

  /// Whether it has begun to read the stream.
  [[nodiscard]] bool is_working() const { return is_working_; }

 private:
  using Handler = std::function<void(std::string_view reply)>;

  struct Awaited {
    Handler handler;
    Milliseconds made_at = 0;
    std::optional<Lane> opens;
  };

  struct Consumer {
    std::uint64_t delivered = 0;
    Milliseconds heard_at;
  };

  void take(const nats::Message& message);
  void take_reply(const nats::Message& message);
  void give_up_overtaken(Milliseconds answered_request_at);
  void take_delivery(Lane lane, const nats::Message& message);
  void look_at_stream();
  void take_stream_info(const JetStream::StreamInfo& info, Milliseconds asked_at);
  void create_stream();
  void notice_losses(const JetStream::StreamInfo& info);
  void open_lanes();
  void publish_pieces();
  void check_consumers(Milliseconds answered_request_at) const;
  void check_times();
  void request(const JetStream::Request& request, Handler handler);
  void publish(std::string_view subject, std::string_view reply, std::string_view data);

  NatsDialer& dialer_;
  Node& node_;
  replication::hub::Hub& hub_;
  StreamMemory& memory_;
  Traffic& traffic_;
  JetStream jetstream_;
  std::string inbox_;
  Milliseconds heartbeat_;
  std::unique_ptr<NatsConnection> connection_;  // Null while it is being opened.
  std::deque<nats::Message> messages_;

  StreamPlan plan_;
  std::optional<StreamPlan::Obstacle> obstacle_;  // To that plan.
  std::uint64_t last_place_ = 0;                  // The furthest that the stream is known to reach.
  bool has_stream_ = false;
  bool is_working_ = false;
  std::optional<Milliseconds> next_look_;
  std::map<Lane, Consumer> consumers_;

  std::map<std::uint64_t, Awaited> handlers_;  // By the number in the subject of their reply.
  std::uint64_t requests_ = 0;
  Milliseconds began_at_ = node_.steady_time();
  Milliseconds resumed_at_ = began_at_;
  Milliseconds heard_at_ = 0;  // Of a reply or a delivery, or when the wait for one began.
  std::uint64_t published_ = 0;
  std::uint64_t confirmed_ = 0;
};

}  // namespace joinery::server
