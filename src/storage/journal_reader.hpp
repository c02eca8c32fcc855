#pragma once

#include "storage/store.hpp"
#include "storage/worker.hpp"

#include <chrono>
#include <exception>
#include <list>
#include <mutex>

namespace joinery::storage {

/// Reads old journal entries on a thread of its own, a window of neighbours at a time. All of its
/// calls are for the command thread, and none waits for the disk.
class JournalReader {
 public:
  JournalReader(const Store& store, std::function<void()> wake);

  /// The entry if it has been read; otherwise null, and it is read. Nothing from `limit` on is read
  /// ahead. Throws `StorageError`, once, if the read of this entry failed.
  Bytes fetch(Position position, Position limit);

  /// Takes the windows that have been read, and frees those that nobody uses. A window stays at
  /// least until the next call, so each reader gets its entry however many there are.
  void poll();

 private:
  using Clock = std::chrono::steady_clock;

  struct Window {
    Position first = 0;
    std::vector<Bytes> entries;
    std::exception_ptr error;  // Of reading `first`, and then there are no entries.
    Clock::time_point used;

    [[nodiscard]] Position end() const { return first + std::max<std::size_t>(entries.size(), 1); }
  };

  std::list<Window>::iterator window_with(Position position);
  void request(Position first, Position limit);
  [[nodiscard]] Window read(Position first, Position limit) const;

  const Store& store_;
  std::list<Window> windows_;  // The most recently used is first.
  std::vector<Position> requested_;
  std::mutex mutex_;
  std::list<Window> arrived_;
  Worker worker_;
};

}  // namespace joinery::storage
