#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::detail {

/// Longer ones are cut to this, so that no time overflows.
inline constexpr std::chrono::milliseconds kLongestWait = std::chrono::years(5);

/// Carries frames to a peer, whole and in order, in messages that may be lost, repeated or
/// reordered.
///
/// The two ends agree on a *round*. When either restarts, or meets another end than the one it
/// knew, it raises the round. Both then drop what was on its way, and begin again.
class ReliableStream {
 public:
  using Time = std::chrono::steady_clock::time_point;

  ReliableStream(std::size_t max_message, std::size_t max_frame, std::chrono::milliseconds retry);

  [[nodiscard]] std::uint64_t round() const { return round_; }

  /// The bytes that the peer has not acknowledged.
  [[nodiscard]] std::size_t backlog() const { return flow_.written() - flow_.acknowledged; }

  void restart() { begin(round_ + 1); }
  void write(std::string_view frame);

  /// Throws `DecodeError`, and changes nothing, for bytes that are not a message.
  void receive(std::string_view message);

  /// The next frame that has arrived. Throws `DecodeError` if it is too long.
  std::optional<std::string> read();

  /// Until the next round, nothing more is kept or acknowledged.
  void stop_reading();

  std::vector<std::string> poll(Time now);

  /// When `poll` will have something to send, if nothing else happens.
  [[nodiscard]] Time next_poll() const;

 private:
  // Offsets count from the start of the round.
  struct Flow {
    [[nodiscard]] std::uint64_t written() const { return outgoing_start + outgoing.size(); }

    std::uint64_t peer = 0;  // Its tag, once it has been heard.
    std::string outgoing;
    std::uint64_t outgoing_start = 0;
    std::uint64_t acknowledged = 0;
    std::uint64_t sent = 0;
    std::optional<Time> resend_at;
    unsigned failed_tries = 0;

    bool is_reading = true;
    std::string incoming;
    std::size_t taken = 0;  // Of `incoming`.
    std::uint64_t received = 0;
    std::map<std::uint64_t, std::string> early;  // By offset.
    bool owes_answer = false;
  };

  void begin(std::uint64_t round);
  void take_acknowledgement(std::uint64_t received);
  void take_data(std::uint64_t offset, std::string_view data);
  [[nodiscard]] std::uint64_t window_end() const;
  [[nodiscard]] std::string message(std::uint64_t offset, std::string_view data) const;

  std::size_t max_data_;
  std::size_t max_frame_;
  std::chrono::milliseconds retry_;
  std::uint64_t tag_;  // Random. It tells this end from one that ran before it.
  std::uint64_t round_ = 1;
  Flow flow_;
};

}  // namespace joinery::detail
