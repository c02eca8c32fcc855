#include "storage/journal_reader.hpp"

#include "storage/error.hpp"

#include <algorithm>

namespace joinery::storage {
namespace {

// A window ends with the entry that takes it past either size.
constexpr std::size_t kWindowBytes = 262'144;
constexpr std::size_t kWindowEntries = 4096;

constexpr std::size_t kMaxWindows = 32;
constexpr std::chrono::seconds kUnusedAfter{1};

}  // namespace

JournalReader::JournalReader(const Store& store, std::function<void()> wake)
    : store_(store), worker_("journal reader", std::move(wake)) {}

Bytes JournalReader::fetch(Position position, Position limit) {
  const auto window = window_with(position);
  if (window == windows_.end()) {
    request(position, limit);
    return nullptr;
  }
  if (const std::exception_ptr error = window->error) {
    windows_.erase(window);
    std::rethrow_exception(error);
  }
  window->used = Clock::now();
  windows_.splice(windows_.begin(), windows_, window);
  // The next window is read while this one is sent.
  if (requested_.empty() && window->end() < limit && window_with(window->end()) == windows_.end())
    request(window->end(), limit);
  return window->entries[position - window->first];
}

void JournalReader::poll() {
  if (windows_.empty() && requested_.empty()) return;
  const Clock::time_point now = Clock::now();
  while (!windows_.empty() &&
         (windows_.size() > kMaxWindows || now - windows_.back().used > kUnusedAfter)) {
    windows_.pop_back();
  }
  const std::lock_guard lock(mutex_);
  for (Window& window : arrived_) {
    std::erase(requested_, window.first);
    window.used = now;
  }
  windows_.splice(windows_.begin(), arrived_);
}

std::list<JournalReader::Window>::iterator JournalReader::window_with(Position position) {
  return std::ranges::find_if(windows_, [&](const Window& window) {
    return window.first <= position && position < window.end();
  });
}

// One that does not fit is asked for again, since each that finishes wakes the caller.
void JournalReader::request(Position first, Position limit) {
  if (requested_.size() >= kMaxWindows || std::ranges::count(requested_, first) > 0) return;
  requested_.push_back(first);
  worker_.post([this, first, limit] {
    Window window = read(first, limit);
    const std::lock_guard lock(mutex_);
    arrived_.push_back(std::move(window));
  });
}

JournalReader::Window JournalReader::read(Position first, Position limit) const {
  Window window{.first = first};
  try {
    Store::Entries entries(store_, first);
    for (std::size_t bytes = 0; bytes < kWindowBytes && window.entries.size() < kWindowEntries;) {
      const Position wanted = first + window.entries.size();
      if (wanted >= limit || !entries.next() || entries.position() != wanted) break;
      window.entries.push_back(std::make_shared<const std::string>(entries.bytes()));
      bytes += entries.bytes().size();
    }
    if (window.entries.empty()) throw lacking_entry(first);
  } catch (const StorageError&) {
    // An error further on is met again by whoever needs that entry.
    if (window.entries.empty()) window.error = std::current_exception();
  }
  return window;
}

}  // namespace joinery::storage
