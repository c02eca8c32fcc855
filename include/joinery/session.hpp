#pragma once

#include <joinery/detail/reliable_stream.hpp>
#include <joinery/encoding.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace joinery {

/// A replica went on under its id after it had lost updates, as after a restore from a backup.
class ReusedIdError : public std::runtime_error {
 public:
  explicit ReusedIdError(ReplicaId replica)
      : std::runtime_error("the replica id \"" + std::string(replica.name()) +
                           "\" was reused: that replica has lost updates or was copied, and needs "
                           "a new id"),
        replica_(std::move(replica)) {}

  [[nodiscard]] const ReplicaId& replica() const { return replica_; }

 private:
  ReplicaId replica_;
};

struct SessionOptions {
  /// How long to wait for an acknowledgement. It doubles with each try, to 32 times this.
  std::chrono::milliseconds retry{500};
  /// How often to begin again. That repairs a delta which was never given to `send`, and finds an
  /// id that a third replica has reused.
  std::chrono::milliseconds recheck = std::chrono::minutes(10);
  std::size_t max_message = 60'000;  ///< At least 128. A larger delta is sent in pieces.
  std::size_t max_delta =
      kDefaultDecodeLimit;  ///< From the peer. Its first may be its whole state.
  std::size_t max_backlog =
      16U << 20U;  ///< Past this, deltas are dropped, and the peer catches up.
};

/// Keeps a replica in step with one peer, which has a session too. It does no I/O and reads no
/// clock: send what `poll` returns as separate messages, and give the peer's to `receive`. They may
/// be lost, repeated or reordered, and either side may restart.
///
/// The sessions first exchange summaries, then fingerprints of the updates that both hold, then
/// what each lacks. After that they carry the deltas that they are given, in order.
template <Mergeable State>
class Session {
  static_assert(
      requires(const State& state) { detail::Format<State>::fingerprints(state, {}); },
      "A Session needs a document or a dotted type. Make this a member of a Record.");

 public:
  using Time = std::chrono::steady_clock::time_point;

  /// The session reads `state`, which must outlive it. `self` is the id that it is updated under,
  /// and may be empty if it only reads.
  Session(const State& state, ReplicaId self, const SessionOptions& options = {})
      : state_(&state),
        self_(std::move(self)),
        options_(options),
        stream_(options.max_message, options.max_delta, options.retry) {}
  Session(const State&& state, ReplicaId self, const SessionOptions& options = {}) = delete;
  Session(Session&&) noexcept = default;
  Session& operator=(Session&&) noexcept = default;
  ~Session() = default;

  /// Takes a delta that the state has merged: a local one, or another peer's to pass on.
  void send(const State& delta) {
    if (!is_open() || stage_ == Stage::awaits_summary || stage_ == Stage::failed) return;
    const std::size_t before = stream_.backlog();
    stream_.write(encode(delta));
    delta_bytes_ += stream_.backlog() - before;
    if (std::min(delta_bytes_, stream_.backlog()) > options_.max_backlog) stream_.restart();
  }

  /// Returns the peer's deltas that the message completes, as one, for the caller to merge.
  ///
  /// Throws `DecodeError` for bytes that are damaged, or from a peer of another type, and
  /// `ReusedIdError`. The session stays usable, but takes nothing from such a peer.
  [[nodiscard]] std::optional<State> receive(std::string_view message) {
    stream_.receive(message);
    open();
    std::optional<State> deltas;
    try {
      while (const std::optional<std::string> frame = stream_.read()) take(*frame, deltas);
    } catch (...) {
      stage_ = Stage::failed;
      stream_.stop_reading();
      throw;
    }
    return deltas;
  }

  /// Returns the messages to send now. Call it after `send` and `receive`, and at `next_poll`.
  [[nodiscard]] std::vector<std::string> poll(Time now) {
    if (is_settled() && recheck_at_ && now >= *recheck_at_) stream_.restart();
    open();
    if (is_settled() && !recheck_at_)
      recheck_at_ = now + std::min(options_.recheck, detail::kLongestWait);
    return stream_.poll(now);
  }

  /// It may be in the past. It is `Time::max()` if there is nothing to wait for.
  [[nodiscard]] Time next_poll() const {
    if (!is_open()) return {};
    return std::min(stream_.next_poll(), is_settled() ? recheck_at_.value_or(Time()) : Time::max());
  }

  /// Whether the peer has all that was sent to it, and this side all that it lacked at the start.
  [[nodiscard]] bool is_in_step() const {
    return is_open() && stage_ == Stage::in_step && stream_.backlog() == 0;
  }

 private:
  // Each leads to the next when that frame arrives. Any leads to `failed`, and a new round of
  // the stream leads back to the first.
  enum class Stage : std::uint8_t {
    awaits_summary,
    awaits_fingerprints,
    awaits_missing,
    in_step,
    failed
  };

  [[nodiscard]] bool is_open() const { return round_ == stream_.round(); }

  // All that it may still owe is deltas, which a new round would make up for.
  [[nodiscard]] bool is_settled() const {
    return is_open() && (stage_ == Stage::failed ||
                         (stage_ == Stage::in_step && stream_.backlog() <= delta_bytes_));
  }

  void open() {
    if (is_open()) return;
    round_ = stream_.round();
    stage_ = Stage::awaits_summary;
    delta_bytes_ = 0;
    recheck_at_.reset();
    summarised_ = encode(*state_);
    stream_.write(encode(state_->summary()));
  }

  void take(std::string_view frame, std::optional<State>& deltas) {
    if (stage_ == Stage::awaits_summary) {
      take_summary(decode<Summary>(frame, frame.size()));
      stage_ = Stage::awaits_fingerprints;
    } else if (stage_ == Stage::awaits_fingerprints) {
      if (auto writer = detail::find_reused(fingerprints_, self_, frame))
        throw ReusedIdError(*writer);
      stage_ = Stage::awaits_missing;
    } else {
      auto delta = decode<State>(frame, frame.size());
      if (stage_ == Stage::awaits_missing) check_removals(delta);
      if (deltas) {
        deltas->merge(delta);
      } else {
        deltas = std::move(delta);
      }
      stage_ = Stage::in_step;
    }
  }

  void take_summary(const Summary& peer) {
    fingerprints_ =
        detail::Format<State>::fingerprints(decode<State>(*summarised_, SIZE_MAX), peer);
    summarised_.reset();
    stream_.write(detail::write_fingerprints(fingerprints_, self_));
    const Summary own = state_->summary();
    if (!detail::SummaryParts::seen(peer)
             .of(self_)
             .without(detail::SummaryParts::seen(own).of(self_))
             .empty()) {
      throw ReusedIdError(self_);
    }
    stream_.write(encode(state_->missing(peer)));
    unmatched_ = detail::SummaryParts::removed(peer).without(detail::SummaryParts::removed(own));
  }

  // What the peer has dropped with a deleted item goes here too, once that delete is merged. If
  // some stays, its dot stands for something else here.
  void check_removals(const State& missing) {
    const detail::CausalContext unmatched = std::exchange(unmatched_, {});
    if (DottedType<State> || unmatched.size() == 0) return;
    State merged = *state_;
    merged.merge(missing);
    const Summary summary = merged.summary();
    unmatched.without(detail::SummaryParts::removed(summary))
        .for_each_dot([](const detail::Dot& dot) { throw ReusedIdError(dot.replica); });
  }

  const State* state_;
  ReplicaId self_;
  SessionOptions options_;
  detail::ReliableStream stream_;

  // These are of one round of the stream.
  std::uint64_t round_ = 0;
  Stage stage_ = Stage::awaits_summary;
  std::optional<std::string>
      summarised_;  // The state, until the peer's summary says what to hash of it.
  detail::Fingerprints fingerprints_;
  detail::CausalContext unmatched_;  // Removed at the peer, and not yet here.
  std::size_t delta_bytes_ = 0;
  std::optional<Time> recheck_at_;
};

}  // namespace joinery
