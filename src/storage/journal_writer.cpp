#include "storage/journal_writer.hpp"

#include "storage/error.hpp"

#include <thread>

namespace joinery::storage {

JournalWriter::JournalWriter(Store& store, Position end, std::chrono::microseconds pause,
                             std::function<void()> wake)
    : store_(store), pause_(pause), state_{.durable = end}, worker_("journal", std::move(wake)) {}

void JournalWriter::append(Bytes entry) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(std::move(entry));
  if (waiting_.size() > 1) return;
  lock.unlock();
  worker_.post([this] { write_waiting(); });
}

JournalWriter::State JournalWriter::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void JournalWriter::write_waiting() {
  std::this_thread::sleep_for(pause_);
  std::unique_lock lock(mutex_);
  const std::vector<Bytes> entries = std::exchange(waiting_, {});
  State next = state_;
  lock.unlock();
  if (next.failure) return;

  try {
    const auto start = std::chrono::steady_clock::now();
    store_.append(next.durable, entries);
    next.syncing += std::chrono::steady_clock::now() - start;
    next.durable += entries.size();
    ++next.syncs;
  } catch (const StorageError& error) {
    next.failure = error.what();
  }
  lock.lock();
  state_ = std::move(next);
}

}  // namespace joinery::storage
