#include "keyspace/paging/sweep.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kSlicesAhead = 4;
constexpr std::size_t kBytesAhead = std::size_t{1} << 20U;
constexpr std::size_t kPagesPerMillisecond = 500;

}  // namespace

bool Sweep::step(bool is_needed, Milliseconds now, const Job& job) {
  if (!shelf_.is_in_use) abandon();
  if (!scan_) {
    if (!is_needed || !shelf_.is_in_use) return false;
    scan_ = shelf_.store->scan();
    shelf_.earliest_kept = UINT64_MAX;
  }
  const bool has_read = read_ahead(job);
  std::size_t count = 0;
  for (; count < slice_ && !due_.empty() && job.prepare(due_.front()); ++count, due_.pop_front()) {
    due_bytes_ -= due_.front().bytes.size();
    job.remove(due_.front());
  }
  if (!has_read_all_ || !due_.empty()) return has_read || count > 0;
  shelf_.earliest = shelf_.earliest_kept;
  rests_until_ = now + static_cast<Milliseconds>(kept_ / kPagesPerMillisecond);
  abandon();
  return true;
}

bool Sweep::read_ahead(const Job& job) {
  if (has_read_all_ || due_.size() >= kSlicesAhead * slice_ || due_bytes_ >= kBytesAhead)
    return false;
  std::optional<std::vector<Page>> pages = scan_->next();
  if (!pages) return false;
  has_read_all_ = pages->empty();
  for (Page& page : *pages) {
    if (const PageReader reader(page, writers_); !job.is_due(reader)) {
      shelf_.note_due(reader.due());
      ++kept_;
      continue;
    }
    job.prepare(page);
    due_bytes_ += due_.emplace_back(std::move(page)).bytes.size();
  }
  return true;
}

void Sweep::abandon() {
  scan_.reset();
  has_read_all_ = false;
  due_.clear();
  due_bytes_ = kept_ = 0;
}

}  // namespace joinery::keyspace
