#include "storage/paging/scratch.hpp"

#include "storage/error.hpp"
#include "storage/rocks.hpp"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/table.h>

#include <mutex>

namespace joinery::storage {
namespace {

constexpr int kRunsToCompact = 6;
constexpr std::uint64_t kMostRuns = 24;
constexpr std::uint64_t kMostUnflushed = 2;

rocksdb::Options scratch_options(rocksdb::Env* env) {
  rocksdb::Options options = quiet_options(env);
  options.create_if_missing = options.error_if_exists = true;
  options.avoid_flush_during_shutdown = true;
  options.allow_concurrent_memtable_write = false;
  options.write_buffer_size = 2 * kMebibyte;

  // RocksDB would make a write wait, and every read behind it.
  options.max_write_buffer_number = options.level0_slowdown_writes_trigger =
      options.level0_stop_writes_trigger = 1'000'000;
  options.soft_pending_compaction_bytes_limit = options.hard_pending_compaction_bytes_limit = 0;

  // Names come in no order, and most are never read, so this rewrites them least.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.num_levels = 1;
  options.level0_file_num_compaction_trigger = kRunsToCompact;
  options.compaction_options_universal.size_ratio = 50;
  options.compaction_options_universal.min_merge_width = 4;
  options.compaction_options_universal.max_size_amplification_percent = 400;

  rocksdb::BlockBasedTableOptions tables;
  tables.block_size = 8192;
  tables.checksum = rocksdb::kXXH3;
  tables.index_block_restart_interval = 16;
  tables.block_cache = rocksdb::NewLRUCache(kMebibyte, /*num_shard_bits=*/0);
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  return options;
}

}  // namespace

class Scratch::Health : public rocksdb::EventListener {
 public:
  struct State {
    bool is_backed_up = false;
    std::optional<std::string> failure;
    std::optional<std::string> damage;
  };

  explicit Health(std::function<void()> wake) : wake_(std::move(wake)) {}

  // With the error taken away, RocksDB goes on taking writes, and tries again each second.
  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                         rocksdb::Status* error) override {
    change([&] { (is_damage(*error) ? state_.damage : state_.failure) = error->ToString(); });
    *error = rocksdb::Status::OK();
  }

  void OnFlushCompleted(rocksdb::DB* db, const rocksdb::FlushJobInfo& /*job*/) override {
    note_success(*db);
  }

  void OnCompactionCompleted(rocksdb::DB* db, const rocksdb::CompactionJobInfo& job) override {
    if (job.status.ok()) note_success(*db);
  }

  void measure(rocksdb::DB& db) {
    const std::lock_guard in_order(measuring_);
    std::uint64_t unflushed = 0;
    std::string runs;
    db.GetIntProperty(rocksdb::DB::Properties::kNumImmutableMemTable, &unflushed);
    db.GetProperty(rocksdb::DB::Properties::kNumFilesAtLevelPrefix + "0", &runs);
    const std::lock_guard lock(mutex_);
    state_.is_backed_up = unflushed >= kMostUnflushed || std::stoull(runs) >= kMostRuns;
  }

  State state() {
    const std::lock_guard lock(mutex_);
    return state_;
  }

 private:
  void note_success(rocksdb::DB& db) {
    measure(db);
    change([&] { state_.failure.reset(); });
  }

  void change(const std::function<void()>& how) {
    const std::lock_guard lock(mutex_);
    how();
    wake_();
  }

  std::function<void()> wake_;
  std::mutex measuring_;
  std::mutex mutex_;
  State state_;
};

Scratch::Scratch(std::filesystem::path folder, rocksdb::Env* env, std::function<void()> wake)
    : folder_(std::move(folder)), health_(std::make_shared<Health>(std::move(wake))) {
  std::error_code ignored;  // RocksDB names the cause.
  remove_all(folder_, ignored);
  create_directories(folder_, ignored);
  rocksdb::Options options = scratch_options(env);
  options.listeners.push_back(health_);
  rocksdb::DB* db = nullptr;
  check(rocksdb::DB::Open(options, folder_, &db));
  db_.reset(db);
}

Scratch::~Scratch() {
  rocksdb::CancelAllBackgroundWork(db_.get(), /*wait=*/true);
  db_.reset();
  std::error_code ignored;  // The next start removes what is left.
  remove_all(folder_, ignored);
}

void Scratch::write(rocksdb::WriteBatch& batch) {
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  check(db_->Write(options, &batch));
  health_->measure(*db_);
}

std::optional<std::string> Scratch::read(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status);
  return value;
}

bool Scratch::is_backed_up() const { return health_->state().is_backed_up; }
std::optional<std::string> Scratch::failure() const { return health_->state().failure; }
std::optional<std::string> Scratch::damage() const { return health_->state().damage; }

struct Scratch::Pass::Bounds {
  std::string first;
  char after = 0;
  rocksdb::Slice end{&after, 1};
};

Scratch::Pass::Pass(const Scratch& scratch, std::optional<std::uint8_t> first_byte)
    : bounds_(std::make_unique<Bounds>()) {
  // What a whole pass reads may be looked up next.
  rocksdb::ReadOptions options(/*cksum=*/true, /*cache=*/!first_byte);
  if (first_byte) bounds_->first.assign(1, static_cast<char>(*first_byte));
  if (first_byte && *first_byte < UINT8_MAX) {
    bounds_->after = static_cast<char>(*first_byte + 1);
    options.iterate_upper_bound = &bounds_->end;
  }
  records_.reset(scratch.db_->NewIterator(options));
}

Scratch::Pass::~Pass() = default;

bool Scratch::Pass::next() {
  if (!std::exchange(has_begun_, true)) {
    records_->Seek(bounds_->first);
  } else if (records_->Valid()) {
    records_->Next();
  }
  check(records_->status());
  return records_->Valid();
}

std::string_view Scratch::Pass::key() const { return records_->key().ToStringView(); }
std::string_view Scratch::Pass::value() const { return records_->value().ToStringView(); }

}  // namespace joinery::storage
