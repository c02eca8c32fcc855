#pragma once

#include "storage/store.hpp"
#include "storage/worker.hpp"

#include <chrono>
#include <mutex>

namespace joinery::storage {

/// Appends entries and syncs, on a thread of its own. All that came during one sync share the next.
class JournalWriter {
 public:
  struct State {
    Position durable = 0;
    std::uint64_t syncs = 0;
    std::chrono::nanoseconds syncing{};
    std::optional<std::string> failure;  ///< After one, nothing more is written.
  };

  /// `pause` comes before each sync, so that more entries share it.
  JournalWriter(Store& store, Position end, std::chrono::microseconds pause,
                std::function<void()> wake);

  void append(Bytes entry);

  /// Waits until all that was appended is durable, or has failed.
  void drain() const { worker_.drain(); }

  [[nodiscard]] State state() const;

 private:
  void write_waiting();

  Store& store_;
  std::chrono::microseconds pause_;
  mutable std::mutex mutex_;
  std::vector<Bytes> waiting_;
  State state_;
  Worker worker_;
};

}  // namespace joinery::storage
