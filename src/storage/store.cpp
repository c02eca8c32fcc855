#include "storage/store.hpp"

#include "storage/damage/torn_tails.hpp"
#include "storage/error.hpp"
#include "storage/gradual_deletion.hpp"
#include "storage/zeroed_logs.hpp"

#include <fmt/core.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <mutex>

namespace joinery::storage {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

// RocksDB keeps neither the call nor its errno, except in the text.
bool is_bad_sector(const rocksdb::Status& status) {
  if (!status.IsIOError()) return false;
  const std::string text = status.ToString();
  return text.find("While pread") != std::string::npos &&
         text.find(std::generic_category().message(EIO)) != std::string::npos;
}

bool is_damage(const rocksdb::Status& status) {
  return status.IsCorruption() || status.IsPathNotFound() || is_bad_sector(status);
}

void check(const rocksdb::Status& status) {
  if (is_damage(status)) throw Corruption(status.ToString());
  if (!status.ok()) throw StorageError(status.ToString());
}

// For files that this program wrote, "not supported" and "invalid argument" are damage too.
void check_opened(const rocksdb::Status& status) {
  if (!status.ok() && !status.IsIOError()) throw Corruption(status.ToString());
  check(status);
}

rocksdb::WriteOptions synced() {
  rocksdb::WriteOptions options;
  options.sync = true;
  return options;
}

// For records that are read once, which would only empty the cache.
rocksdb::ReadOptions uncached() { return {/*cksum=*/true, /*cache=*/false}; }

std::unique_ptr<rocksdb::Iterator> pass_over(rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family) {
  return std::unique_ptr<rocksdb::Iterator>(db.NewIterator(uncached(), family));
}

// Errors come back from calls. A log of its own would be one more file to fill the disk.
struct NoLog : rocksdb::Logger {
  NoLog() : Logger(rocksdb::HEADER_LEVEL) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*values*/) override {}
};

rocksdb::Options options_for(Store::Access access, rocksdb::Env* env) {
  rocksdb::Options options;
  if (env != nullptr) options.env = env;
  options.create_if_missing = options.create_missing_column_families =
      access == Store::Access::create;
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.max_file_opening_threads = 1;
  options.max_open_files = 256;
  options.max_manifest_file_size = kMebibyte;

  // Only a last record that is cut short may be passed over: it was never acknowledged.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.max_bgerror_resume_count = 0;
  options.allow_fallocate = false;
  options.bytes_per_sync = kMebibyte;

  // Records come in order and are seldom read, so their files move down the levels unchanged.
  options.write_buffer_size = 2 * kMebibyte;
  options.max_write_buffer_number = 4;
  options.level0_file_num_compaction_trigger = 1;
  options.compression = rocksdb::kNoCompression;
  rocksdb::BlockBasedTableOptions tables;
  // `whole_writes_in_table` relies on these three, whatever a later RocksDB prefers.
  tables.format_version = 5;
  tables.checksum = rocksdb::kXXH3;
  tables.block_restart_interval = 16;
  tables.block_size = 32'768;
  tables.block_cache = rocksdb::NewLRUCache(kMebibyte, /*num_shard_bits=*/0);
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  return options;
}

}  // namespace

// RocksDB would refuse every write after such a compaction, just as it does when the disk fails.
class Store::DamageListener : public rocksdb::EventListener {
 public:
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (reason != rocksdb::BackgroundErrorReason::kCompaction || !is_damage(*error)) return;
    note(error->ToString());
    *error = rocksdb::Status::OK();
  }

  void note(std::string cause) {
    const std::lock_guard lock(mutex_);
    if (!damage_) damage_ = std::move(cause);
  }

  std::optional<std::string> damage() {
    const std::lock_guard lock(mutex_);
    return damage_;
  }

 private:
  std::mutex mutex_;
  std::optional<std::string> damage_;
};

Store::Store(std::filesystem::path path, Access access, rocksdb::Env* env)
    : path_(std::move(path)), listener_(std::make_shared<DamageListener>()) {
  rocksdb::Options options = options_for(access, env);
  for (const auto view : {with_gradual_deletion, with_zeroed_logs})
    options.env = envs_.emplace_back(view(*options.env)).get();
  options.listeners.push_back(listener_);
  const std::vector<rocksdb::ColumnFamilyDescriptor> families{
      {rocksdb::kDefaultColumnFamilyName, options}, {"checkpoints", options}};
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* db = nullptr;
  const auto open = [&] {
    return access == Access::read
               ? rocksdb::DB::OpenForReadOnly(options, path_, families, &handles, &db)
               : rocksdb::DB::Open(options, path_, families, &handles, &db);
  };
  rocksdb::Status status = open();
  if (TornTails tails = status.IsCorruption() ? find_torn_tails(path_) : TornTails();
      !tails.empty()) {
    options.env = envs_.emplace_back(without_torn_tails(*options.env, std::move(tails))).get();
    status = open();
  }
  access == Access::read ? check_opened(status) : check(status);
  db_.reset(db);
  journal_.reset(handles[0]);
  checkpoints_.reset(handles[1]);
  if (access == Access::read) return;
  mark_.emplace(path_);
  db_->GetEnv()->DeleteFile(new_checkpoint_path()).PermitUncheckedError();
}

Store::~Store() = default;

void Store::append(Position first, std::span<const Bytes> entries) {
  rocksdb::WriteBatch batch;
  for (const Bytes& entry : entries) check(batch.Put(journal_.get(), key_of(first++), *entry));
  check(db_->Write(synced(), &batch));
  mark_->write(first);
}

Position Store::end() const {
  const auto records = pass_over(*db_, journal_.get());
  records->SeekToLast();
  check(records->status());
  return std::max(records->Valid() ? number_in(records->key().ToStringView()) + 1 : 0,
                  last_checkpoint().replay_from);
}

std::string Store::entry(Position position) const {
  std::string bytes;
  const rocksdb::Status status = db_->Get({}, journal_.get(), key_of(position), &bytes);
  if (status.IsNotFound()) throw lacking_entry(position);
  check(status);
  return bytes;
}

Store::Entries::Entries(const Store& store, Position from)
    : store_(store), records_(pass_over(*store.db_, store.journal_.get())), expected_(from) {}

Store::Entries::~Entries() = default;

// Before 8.7, an iterator of RocksDB's that cannot read the first block of its next file goes on
// without that file, and reports nothing. So both edges of a gap are tried with point reads.
bool Store::Entries::next() {
  std::exchange(has_begun_, true) ? records_->Next() : records_->Seek(key_of(expected_));
  check(records_->status());
  if (!records_->Valid()) {
    require_absent(expected_);
    return false;
  }
  const Position found = number_in(records_->key().ToStringView());
  if (found != expected_) {
    require_absent(expected_);
    require_absent(found - 1);
  }
  expected_ = found + 1;
  return true;
}

std::string_view Store::Entries::bytes() const { return records_->value().ToStringView(); }

void Store::Entries::require_absent(Position position) const {
  std::string bytes;
  const rocksdb::Status status =
      store_.db_->Get(uncached(), store_.journal_.get(), key_of(position), &bytes);
  if (status.IsNotFound()) return;
  check(status);
  throw StorageError(fmt::format("entry {} of the journal could not be read at first", position));
}

void Store::drop_entries_before(Position position) { drop(journal_.get(), key_of(position)); }

void Store::drop_entries_from(Position position) {
  const auto records = pass_over(*db_, journal_.get());
  rocksdb::WriteBatch batch;
  for (records->Seek(key_of(position)); records->Valid(); records->Next()) {
    check(batch.Delete(journal_.get(), records->key()));
  }
  check(records->status());
  check(db_->Write(synced(), &batch));
}

Checkpoint Store::last_checkpoint() const {
  const auto records = pass_over(*db_, checkpoints_.get());
  records->SeekToLast();
  check(records->status());
  if (!records->Valid()) return {};
  return read_closing_record(number_in(records->key().ToStringView()),
                             records->value().ToStringView());
}

std::string Store::chunk(const Checkpoint& checkpoint, std::uint64_t index) const {
  std::string bytes;
  const rocksdb::Status status =
      db_->Get(uncached(), checkpoints_.get(), key_of(checkpoint.number) + key_of(index), &bytes);
  if (status.IsNotFound())
    throw Corruption(fmt::format("Corruption: the checkpoint lacks chunk {}", index));
  check(status);
  return bytes;
}

void Store::drop_checkpoints_before(std::uint64_t number) {
  drop(checkpoints_.get(), key_of(number));
}

// Whole files go at once. Compaction then has at most a few to rewrite.
void Store::drop(rocksdb::ColumnFamilyHandle* family, const std::string& end) {
  const rocksdb::Slice limit(end);
  check(rocksdb::DeleteFilesInRange(db_.get(), family, nullptr, &limit, /*include_end=*/false));
  check(db_->DeleteRange(synced(), family, key_of(0), end));
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.allow_write_stall = true;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  check(db_->CompactRange(options, family, nullptr, &limit));
}

void Store::flush() {
  check(db_->Flush({}, {journal_.get(), checkpoints_.get()}));
  mark_->sync();
}

std::vector<std::filesystem::path> Store::tables_beside(const Checkpoint& checkpoint) const {
  std::vector<rocksdb::LiveFileMetaData> files;
  db_->GetLiveFilesMetaData(&files);
  std::vector<std::filesystem::path> tables;
  for (const rocksdb::LiveFileMetaData& file : files) {
    if (file.smallestkey != key_of(checkpoint.number) + key_of(0) ||
        file.largestkey != key_of(checkpoint.number) + key_of(kClosingIndex)) {
      tables.push_back(path_ / file.relative_filename);
    }
  }
  return tables;
}

void Store::verify_table(const std::filesystem::path& table, rocksdb::Env* env) {
  const rocksdb::Options options = options_for(Access::read, env);
  check_opened(rocksdb::VerifySstFileChecksum(options, rocksdb::EnvOptions(options), table));
}

std::optional<std::string> Store::damage() const { return listener_->damage(); }

void Store::note_damage(std::string cause) { listener_->note(std::move(cause)); }

void Store::stop_compactions() {
  for (rocksdb::ColumnFamilyHandle* family : {journal_.get(), checkpoints_.get()})
    db_->SetOptions(family, {{"disable_auto_compactions", "true"}}).PermitUncheckedError();
}

void Store::probe(const std::filesystem::path& path, rocksdb::Env* env) {
  if (env == nullptr) env = rocksdb::Env::Default();
  const std::string file = path / "probe";
  // It removes the file itself if it fails.
  check(rocksdb::WriteStringToFile(env, std::string(kMebibyte, '?'), file, /*should_sync=*/true));
  check(env->DeleteFile(file));
}

Store::CheckpointFile::CheckpointFile(Store& store, std::uint64_t number)
    : store_(store), checkpoint_{.number = number} {
  const rocksdb::Options options = store.db_->GetOptions(store.checkpoints_.get());
  file_ = std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(options), options,
                                                   store.checkpoints_.get());
  check(file_->Open(store.new_checkpoint_path()));
}

Store::CheckpointFile::~CheckpointFile() {
  file_.reset();
  store_.db_->GetEnv()->DeleteFile(store_.new_checkpoint_path()).PermitUncheckedError();
}

void Store::CheckpointFile::add(std::string_view chunk) {
  check(file_->Put(key_of(checkpoint_.number) + key_of(checkpoint_.chunks++), chunk));
  checkpoint_.bytes += chunk.size();
}

Checkpoint Store::CheckpointFile::commit(Position replay_from, Position replay_to,
                                         std::string header) {
  checkpoint_.replay_from = replay_from;
  checkpoint_.replay_to = replay_to;
  checkpoint_.header = std::move(header);
  check(
      file_->Put(key_of(checkpoint_.number) + key_of(kClosingIndex), closing_record(checkpoint_)));
  check(file_->Finish());

  rocksdb::IngestExternalFileOptions options;
  options.move_files = true;
  options.write_global_seqno = false;
  const auto ingest = [&] {
    return store_.db_->IngestExternalFile(store_.checkpoints_.get(), {store_.new_checkpoint_path()},
                                          options);
  };
  rocksdb::Status status = ingest();
  // It moves a file by linking it, and knows only some of the ways in which a file system says that
  // it has no hard links.
  if (status.IsIOError() && !status.IsNoSpace()) {
    options.move_files = false;
    status = ingest();
  }
  check(status);
  return checkpoint_;
}

}  // namespace joinery::storage
