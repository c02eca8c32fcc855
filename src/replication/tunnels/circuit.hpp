#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace joinery::replication {

/// One client's way through a tunnel: a stream of bytes in each direction, like a connection.
///
/// What its caller writes can be read only once the other member has all the batches that the
/// caller's had. What comes back waits for all that the other member held durably.
class Circuit {
 public:
  /// No more than this waits to be taken.
  static constexpr std::size_t kWindow = std::size_t{1} << 20U;

  void write(std::string_view bytes) {
    if (is_closed_) return;
    out_ += bytes;
    note_change_();
  }
  [[nodiscard]] std::size_t unsent() const { return out_.size() - sent_; }

  /// All that has come. Some may be left after it has closed.
  std::string take() {
    taken_ += in_.size();
    if (taken_ >= kWindow / 4 && !is_closed_) note_change_();
    return std::exchange(in_, {});
  }
  [[nodiscard]] bool has_input() const { return !in_.empty(); }

  /// A message that does not wait for the other end to take the earlier bytes.
  void interrupt(std::string text) {
    if (is_closed_) return;
    interruption_out_ = std::move(text);
    note_change_();
  }
  std::optional<std::string> take_interruption() { return std::exchange(interruption_in_, {}); }

  /// What is unsent is dropped.
  void close() {
    on_news = nullptr;
    if (!std::exchange(is_closed_, true)) note_change_();
  }
  /// By either end, or because the tunnel has failed.
  [[nodiscard]] bool is_closed() const { return is_closed_; }

  /// Called by `Tunnels::tell`, when bytes have come or left, or it has closed.
  std::function<void()> on_news;

 private:
  friend class Channel;

  std::function<void()> note_change_;
  std::string out_;
  std::size_t sent_ = 0;  // Of those.
  std::size_t credit_ = kWindow;
  std::string in_;
  std::size_t taken_ = 0;  // Since the last credit that it gave.
  std::optional<std::string> interruption_out_;
  std::optional<std::string> interruption_in_;
  bool is_announced_ = false;
  bool is_closed_ = false;
};

}  // namespace joinery::replication
