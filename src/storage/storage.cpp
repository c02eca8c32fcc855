#include "storage/storage.hpp"

#include "storage/error.hpp"

#include <joinery/codec.hpp>

#include <fmt/core.h>

namespace joinery::storage {
namespace {

// Peers that keep up are served from this much memory.
constexpr std::size_t kRecentBytes = 262'144;

// With about what RocksDB adds to it.
std::size_t weight(std::string_view entry) { return entry.size() + 32; }

template <class Work>
void in_folder(const Folder& folder, Work work) {
  const auto located = [&](std::string_view cause) {
    return StorageError(fmt::format("data folder {}: {}", folder.path().string(), cause));
  };
  try {
    work();
  } catch (const StorageError& error) {
    throw located(error.what());
  } catch (const DecodeError& error) {
    throw located(fmt::format("Corruption: {}", error.what()));
  }
}

}  // namespace

Storage::Storage(Options options, std::function<void()> wake)
    : options_(std::move(options)), wake_(std::move(wake)), folder_(options_.folder) {
  folder_.require(options_.identity);
  const bool is_new = !folder_.identity();
  in_folder(folder_, [&] {
    if (!is_new) open_to_read();  // Opening to write would delete a damaged log.
    store_.reset();
    store_ = std::make_unique<Store>(
        folder_.store_path(), is_new ? Store::Access::create : Store::Access::write, options_.env);
    if (is_new && store_->end() != 0) throw StorageError("it has data, but no file \"identity\"");
  });
  if (is_new) folder_.claim(options_.identity);
}

void Storage::open_to_read() {
  store_ = std::make_unique<Store>(folder_.store_path(), Store::Access::read, options_.env);
  if (store_->end() >= mark_.read()) return;
  throw StorageError(
      fmt::format("Corruption: the journal had {} entries, and only {} can be read; "
                  "store/*.log is damaged or missing",
                  mark_.read(), store_->end()));
}

void Storage::load(const Loader& loader) {
  in_folder(folder_, [&] {
    if (!store_) open_to_read();
    loaded_ = store_->last_checkpoint();
    if (loaded_.number != 0) loader.note(loaded_.note);
    store_->for_each_chunk(loaded_, loader.chunk);
    replay(loader);
  });
  if (wake_ && !failure()) start_threads();
}

void Storage::replay(const Loader& loader) {
  // The write that failed may be there in spite of that.
  const Position limit = failure() ? durable() : UINT64_MAX;
  const auto lacking = [](Position position) {
    return StorageError(fmt::format("Corruption: the journal lacks entry {}", position));
  };
  Position next = loaded_.replay_from;
  appended_bytes_ = 0;
  store_->for_each_entry([&](Position position, std::string_view entry) {
    if (position >= limit) return;
    const bool is_in_checkpoint = position < loaded_.replay_from;
    if (!is_in_checkpoint) {
      if (position != next) throw lacking(next);
      ++next;
      appended_bytes_ += weight(entry);
    }
    loader.entry(position, entry, is_in_checkpoint);
  });
  if (next < (failure() ? limit : loaded_.replay_to)) throw lacking(next);
  state_.durable = recent_from_ = next;
  recent_.clear();
  recent_bytes_ = 0;
}

void Storage::start_threads() {
  journal_ = std::make_unique<JournalWriter>(*store_, durable(), options_.pause, wake_);
  checkpoints_ = std::make_unique<CheckpointWriter>(*store_, wake_);
}

void Storage::stop_threads() {
  journal_.reset();
  checkpoints_.reset();
}

void Storage::poll() {
  if (!journal_) return;
  const Position before = durable();
  state_ = journal_->state();
  if (durable() != before) mark_.write(durable());
  for (Position position = before; position < durable(); ++position) {
    unsynced_bytes_ -= weight(*recent_[position - recent_from_]);
  }
  for (; recent_bytes_ - unsynced_bytes_ > kRecentBytes; ++recent_from_) {
    recent_bytes_ -= weight(*recent_.front());
    recent_.pop_front();
  }
  if (failure()) {
    stop_threads();
    store_.reset();
  }
}

void Storage::close() {
  in_folder(folder_, [&] {
    if (failure() && durable() == end()) return;
    if (failure()) reopen();
    stop_threads();
    if (durable() < end()) std::ignore = store_->entry(end() - 1);  // Throws if it was not written.
    store_->flush();
  });
}

Position Storage::append(std::string entry) {
  for (std::size_t* bytes : {&recent_bytes_, &unsynced_bytes_, &appended_bytes_})
    *bytes += weight(entry);
  recent_.push_back(std::make_shared<const std::string>(std::move(entry)));
  if (journal_) journal_->append(recent_.back());
  return end() - 1;
}

Bytes Storage::read(Position position) const {
  if (position >= recent_from_ && position < end()) return recent_[position - recent_from_];
  if (!store_) throw StorageError(failure().value_or(""));
  return std::make_shared<const std::string>(store_->entry(position));
}

void Storage::discard_unsynced() {
  recent_.resize(durable() - recent_from_);
  recent_bytes_ -= std::exchange(unsynced_bytes_, 0);
}

void Storage::reopen() {
  Store::probe(folder_.store_path(), options_.env);
  store_.reset();
  store_ = std::make_unique<Store>(folder_.store_path(), Store::Access::write, options_.env);
  store_->drop_entries_from(durable());
  state_.failure.reset();
  start_threads();
  for (Position position = durable(); position < end(); ++position)
    journal_->append(read(position));
}

}  // namespace joinery::storage
