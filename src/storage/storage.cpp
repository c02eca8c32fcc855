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
    return fmt::format("data folder {}: {}", folder.path().string(), cause);
  };
  try {
    work();
  } catch (const Corruption& error) {
    throw Corruption(located(error.what()));
  } catch (const StorageError& error) {
    throw StorageError(located(error.what()));
  } catch (const DecodeError& error) {
    throw Corruption(located(fmt::format("Corruption: {}", error.what())));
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
  throw Corruption(
      fmt::format("Corruption: the journal had {} entries, and only {} can be read; "
                  "store/*.log is damaged or missing",
                  mark_.read(), store_->end()));
}

bool Storage::load_next(const Loader& loader) {
  in_folder(folder_, [&] {
    if (!loading_) {
      begin_load(loader);
    } else if (loading_->next_chunk < loaded_.chunks) {
      loader.chunk(store_->chunk(loaded_, loading_->next_chunk++));
    } else if (!replay_next(loader)) {
      end_load();
    }
  });
  return loading_.has_value();
}

void Storage::load(const Loader& loader) {
  while (load_next(loader)) continue;
}

void Storage::begin_load(const Loader& loader) {
  if (!store_) open_to_read();
  loaded_ = store_->last_checkpoint();
  appended_bytes_ = 0;
  loading_.emplace(*store_, loaded_.replay_from);
  if (loaded_.number != 0) loader.header(loaded_.header);
}

bool Storage::replay_next(const Loader& loader) {
  Store::Entries& entries = loading_->entries;
  // The write that failed may be there in spite of that.
  if (!entries.next() || (failure() && entries.position() >= durable())) return false;
  const bool is_in_checkpoint = entries.position() < loaded_.replay_from;
  if (!is_in_checkpoint) {
    if (entries.position() != loading_->next_entry) throw lacking_entry(loading_->next_entry);
    ++loading_->next_entry;
    appended_bytes_ += weight(entries.bytes());
  }
  loader.entry(entries.position(), entries.bytes(), is_in_checkpoint);
  return true;
}

void Storage::end_load() {
  const Position end = loading_->next_entry;
  loading_.reset();
  if (end < std::max({loaded_.replay_to, durable(), mark_.read()})) {
    std::ignore = store_->entry(end);  // Its error may name the file.
    throw lacking_entry(end);
  }
  state_.durable = recent_from_ = end;
  recent_.clear();
  recent_bytes_ = 0;
  if (wake_ && !failure()) start_threads();
}

void Storage::start_threads() {
  journal_ = std::make_unique<JournalWriter>(*store_, durable(), options_.pause, wake_);
  checkpoints_ = std::make_unique<CheckpointWriter>(*store_, wake_);
  reader_ = std::make_unique<JournalReader>(*store_, wake_);
}

void Storage::stop_threads() {
  journal_.reset();
  checkpoints_.reset();
  reader_.reset();
}

void Storage::poll() {
  if (!journal_) return;
  const Position before = durable();
  reader_->poll();
  if (read_failure_) journal_->finish();
  state_ = journal_->state();
  if (read_failure_) state_.failure = std::exchange(read_failure_, {});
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
  if (loading_) return;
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

Bytes Storage::fetch(Position position) {
  if (position >= recent_from_ && position < end()) return recent_[position - recent_from_];
  if (!reader_ || read_failure_) return nullptr;
  try {
    return reader_->fetch(position, recent_from_);
  } catch (const StorageError& error) {
    read_failure_ = error.what();
    wake_();
    return nullptr;
  }
}

void Storage::discard_unsynced() {
  recent_.resize(durable() - recent_from_);
  recent_bytes_ -= std::exchange(unsynced_bytes_, 0);
}

void Storage::reopen() {
  if (loading_) throw StorageError("it is being loaded");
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
