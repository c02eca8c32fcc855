#pragma once

#include "replication/hub/outbox.hpp"
#include "server/nats/nats_failure.hpp"
#include "server/nats/stream_plan.hpp"

namespace joinery::server {

using keyspace::Milliseconds;
using replication::hub::Lane;

/// One member's subjects, and its requests to JetStream.
class JetStream {
 public:
  struct Request {
    std::string subject;
    std::string body;
  };

  /// With neither, another member has got there first.
  struct Creation {
    bool is_made = false;
    std::optional<StreamPlan::Obstacle> obstacle;
  };

  struct StreamInfo {
    std::string created;
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::size_t max_message = SIZE_MAX;
    bool is_full = false;  ///< Or nearly.
    bool is_being_made = false;
  };

  struct Delivery {
    std::uint64_t place;  ///< In the stream.
    std::uint64_t count;  ///< Of the consumer's deliveries.
    std::uint64_t pending;
  };

  JetStream(const std::string& cluster, const std::string& name, const std::string& domain);

  [[nodiscard]] const std::string& stream() const { return stream_; }
  [[nodiscard]] std::string subject_of(const replication::hub::Piece& piece) const;
  [[nodiscard]] std::vector<std::string> live_subjects() const;

  [[nodiscard]] Request ask_info() const;
  [[nodiscard]] Request ask_stream(const StreamPlan& plan) const;
  [[nodiscard]] Request ask_consumer(Lane lane, std::uint64_t after, const std::string& inbox,
                                     Milliseconds heartbeat) const;

  // Each of these throws `NatsFailure` for an error.

  /// Nothing if there is no stream. It also throws for one that would not do.
  [[nodiscard]] std::optional<StreamInfo> read_info(std::string_view reply) const;

  static Creation read_creation(std::string_view reply);

  /// Whether the consumer has nothing to deliver for now.
  static bool read_consumer(std::string_view reply);

  /// The place that a piece was given.
  static std::uint64_t read_confirmation(std::string_view reply);

  /// From the subject that a delivery would be acknowledged on.
  static Delivery read_delivery(std::string_view subject);

 private:
  std::string api_;
  std::string stream_;
  std::string prefix_;
  std::string name_;
};

}  // namespace joinery::server
