#include "storage/storage.hpp"

#include "storage/damage/diagnosis.hpp"
#include "storage/error.hpp"

#include <joinery/codec.hpp>

#include <fmt/core.h>

namespace joinery::storage {
namespace {

// Peers that keep up are served from this much memory.
constexpr std::size_t kRecentBytes = 262'144;

// With about what RocksDB adds to it.
std::size_t weight(std::string_view entry) { return entry.size() + 32; }

std::string located(const Folder& folder, std::string_view cause) {
  return fmt::format("data folder {}: {}", folder.path().string(), cause);
}

template <class Work>
auto in_folder(const Folder& folder, Work work) try {
  return work();
} catch (const Corruption& error) {
  throw Corruption(located(folder, error.what()));
} catch (const StorageError& error) {
  throw StorageError(located(folder, error.what()));
}

// That is for the operator to mend, and will not pass as a full disk may.
bool is_forbidden(const StorageError& error) {
  return std::string_view(error.what()).ends_with(std::generic_category().message(EACCES));
}

}  // namespace

Storage::Storage(Options options, std::function<void()> wake)
    : options_(std::move(options)), wake_(std::move(wake)), folder_(options_.folder) {
  folder_.require(options_.identity);
  if (folder_.identity()) return;
  in_folder(folder_, [&] {
    if (Store(folder_.store_path(), Store::Access::create, options_.env).end() != 0)
      throw Corruption("it has data, but no file \"identity\"");
  });
  folder_.claim(options_.identity);
}

void Storage::open_to_read() {
  store_.reset();
  store_ = std::make_unique<Store>(folder_.store_path(), Store::Access::read, options_.env);
  const Position known = std::max(durable(), DurableMark::read(folder_.store_path()).value_or(0));
  if (store_->end() >= known) return;
  throw Corruption(fmt::format("Corruption: the journal had {} entries, and only {} can be read",
                               known, store_->end()));
}

void Storage::open_to_write() {
  store_.reset();
  store_ = std::make_unique<Store>(folder_.store_path(), Store::Access::write, options_.env);
  has_been_writable_ = true;
}

bool Storage::load_next(const Loader& loader) {
  in_folder(folder_, [&] {
    try {
      load_record(loader);
    } catch (const Corruption& error) {
      throw Corruption(fmt::format("Corruption: {}. {}",
                                   diagnose(folder_.store_path(), error.what()), kSalvageAdvice));
    } catch (const DecodeError& error) {
      throw Corruption(
          fmt::format("Corruption: a record in store has the right checksum, but {}. {}",
                      error.what(), kSalvageAdvice));
    }
  });
  return loading_.has_value();
}

void Storage::load_record(const Loader& loader) {
  if (!loading_) {
    begin_load(loader);
  } else if (!loading_->unverified.empty()) {
    // A compaction reads even what has been dropped, and must find nothing that a load did not.
    Store::verify_table(loading_->unverified.back(), options_.env);
    loading_->unverified.pop_back();
  } else if (loading_->next_chunk < loaded_.chunks) {
    loader.chunk(store_->chunk(loaded_, loading_->next_chunk++));
  } else if (!replay_next(loader)) {
    end_load();
  }
}

void Storage::load(const Loader& loader) {
  while (load_next(loader)) continue;
}

void Storage::begin_load(const Loader& loader) {
  stop_threads();
  open_to_read();
  loaded_ = store_->last_checkpoint();
  appended_bytes_ = 0;
  loading_.emplace(*store_, loaded_);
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
  const std::optional<Position> mark = DurableMark::read(folder_.store_path());
  is_end_known_ = mark || end == 0;
  if (end < std::max({loaded_.replay_to, durable(), mark.value_or(0)})) {
    std::ignore = store_->entry(end);  // Its error may name the file.
    throw lacking_entry(end);
  }
  state_.durable = recent_from_ = end;
  recent_.clear();
  recent_bytes_ = 0;
  if (wake_ && !failure()) start_writing();
}

std::optional<std::string_view> Storage::doubt() const {
  if (is_end_known_) return std::nullopt;
  return "store/durable is missing or damaged, so a loss of the journal's last entries would go "
         "unnoticed. That is harmless in a folder from an older Joinery, which did not write it";
}

void Storage::start_writing() try {
  open_to_write();
  start_threads();
} catch (const Corruption&) {
  throw;
} catch (const StorageError& error) {
  if (is_forbidden(error)) throw;
  state_.failure = error.what();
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
  own_failure_ = read_damage_ = std::nullopt;
}

void Storage::poll() {
  if (!journal_) return;
  reader_->poll();
  if (is_corrupt()) return;
  if (const auto damage = read_damage_ ? read_damage_ : store_->damage()) {
    store_->stop_compactions();
    journal_->drain();
    take_progress();
    if (!failure()) note_corruption(*damage);
  } else if (own_failure_) {
    journal_->drain();
    take_progress();
    state_.failure = own_failure_;
  } else {
    take_progress();
  }
  if (!failure() || is_corrupt()) return;
  stop_threads();
  store_.reset();
}

void Storage::note_corruption(std::string_view cause) {
  state_.failure = corruption_ = located(folder_, cause);
}

void Storage::take_progress() {
  const Position before = durable();
  state_ = journal_->state();
  if (is_corrupt()) state_.failure = corruption_;
  for (Position position = before; position < durable(); ++position) {
    unsynced_bytes_ -= weight(*recent_[position - recent_from_]);
  }
  for (; recent_bytes_ - unsynced_bytes_ > kRecentBytes; ++recent_from_) {
    recent_bytes_ -= weight(*recent_.front());
    recent_.pop_front();
  }
}

void Storage::close() {
  if (loading_ || !has_been_writable_) return;
  if (own_failure_) poll();
  in_folder(folder_, [&] {
    if (failure() && durable() == end()) return;
    if (failure()) reopen();
    journal_->drain();
    take_progress();
    stop_threads();
    if (failure()) throw StorageError(*failure());
    store_->flush();
  });
}

void Storage::raise_level(keyspace::Level level) try {
  level_ = level;
  if (journal_) mark_level();
} catch (const StorageError& error) {
  own_failure_ = error.what();
  wake_();
}

void Storage::mark_level() {
  Identity identity = folder_.identity().value();
  if (std::exchange(identity.level, level_) < level_) folder_.claim(identity);
}

Position Storage::append(Bytes entry) {
  for (std::size_t* bytes : {&recent_bytes_, &unsynced_bytes_, &appended_bytes_})
    *bytes += weight(*entry);
  recent_.push_back(std::move(entry));
  if (journal_ && folder_.identity()->level >= level_) journal_->append(recent_.back());
  if (journal_ && is_corrupt()) {
    journal_->drain();
    take_progress();
  }
  return end() - 1;
}

Bytes Storage::read(Position position) const {
  if (position >= recent_from_ && position < end()) return recent_[position - recent_from_];
  if (!store_) throw StorageError(failure().value_or(""));
  return std::make_shared<const std::string>(
      in_folder(folder_, [&] { return store_->entry(position); }));
}

Bytes Storage::fetch(Position position) {
  if (position >= recent_from_ && position < end()) return recent_[position - recent_from_];
  if (!reader_ || own_failure_) return nullptr;
  try {
    return reader_->fetch(position, recent_from_);
  } catch (const Corruption& error) {
    read_damage_ = error.what();
  } catch (const StorageError& error) {
    own_failure_ = error.what();
  }
  wake_();
  return nullptr;
}

void Storage::discard_unsynced() {
  recent_.resize(durable() - recent_from_);
  recent_bytes_ -= std::exchange(unsynced_bytes_, 0);
}

void Storage::reopen() {
  if (loading_) throw StorageError("it is being loaded");
  if (is_corrupt()) throw Corruption(*corruption_);
  Store::probe(folder_.store_path(), options_.env);
  mark_level();
  try {
    open_to_read();
    open_to_write();
    store_->drop_entries_from(durable());
  } catch (const Corruption& error) {
    store_.reset();
    note_corruption("Corruption: " + diagnose(folder_.store_path(), error.what()));
    throw Corruption(*corruption_);
  }
  state_.failure.reset();
  start_threads();
  for (Position position = durable(); position < end(); ++position)
    journal_->append(read(position));
}

}  // namespace joinery::storage
