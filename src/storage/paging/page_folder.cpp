#include "storage/paging/page_folder.hpp"

#include "storage/error.hpp"
#include "storage/paging/page_filter.hpp"

#include <rocksdb/write_batch.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <thread>

namespace joinery::storage {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kWriteBytes = 32'768;
constexpr std::size_t kMostTasks = 8;  // A read waits behind these.
constexpr std::size_t kReadsAtOnce = 512;
constexpr auto kReopenInterval = 1s;
constexpr auto kTimeToTake = 2s;  // A page that was read and is not taken by then is dropped.

class PageFolder final : public keyspace::PageStore {
 public:
  explicit PageFolder(PageFolderOptions options) : options_(std::move(options)) {
    std::error_code ignored;  // Each store clears its own folder too, and says if it cannot.
    remove_all(options_.folder, ignored);
  }

  Room room() override {
    if (!scratch_) open();
    if (scratch_ && !scratch_->is_backed_up())
      return threads().load() < kMostTasks ? Room::ready : Room::busy;
    return failure() ? Room::failing : Room::busy;
  }

  void put(std::string_view name, std::string_view bytes, bool may_replace) override {
    const std::uint64_t hash = PageFilter::hash_of(name);
    const std::string& key = key_of(name, hash);
    if (!reads_.empty()) reads_.erase(key);
    if (may_replace && filter_->may_have(hash)) uncount_if_there(key);
    writes_.Put(key, bytes);
    ++size_.pages;
    size_.bytes += name.size() + bytes.size();
    const bool is_filter_full = filter_->add(hash);
    if (is_filter_full || writes_.GetDataSize() >= kWriteBytes) send_writes();
    if (is_filter_full) PageFilter::renew(filter_, hash, threads(), scratch_);
  }

  std::optional<std::size_t> prepare(std::string_view name) override {
    const std::uint64_t hash = PageFilter::hash_of(name);
    if (!filter_ || !filter_->may_have(hash)) return 0;
    const auto [found, is_new] = reads_.try_emplace(key_of(name, hash));
    Read& read = found->second;
    read.wanted_at = now_;
    if (read.is_done) return read.bytes ? read.bytes->size() : 0;
    if (is_new) {
      read.number = ++last_read_;
      unsent_reads_.push_back({found->first, read.number});
      send_reads();
    }
    return std::nullopt;
  }

  std::optional<std::string> take(std::string_view name) override {
    const std::uint64_t hash = PageFilter::hash_of(name);
    if (!filter_ || !filter_->may_have(hash)) return std::nullopt;
    const std::string key = key_of(name, hash);
    std::optional<std::string> bytes;
    if (const auto read = reads_.find(key); read != reads_.end() && read->second.is_done) {
      if (!read->second.bytes) return std::nullopt;
      bytes = std::move(read->second.bytes);
    } else {
      bytes = read_now(key);
    }
    reads_.erase(key);
    if (!bytes) return std::nullopt;
    writes_.Delete(key);
    uncount(key, bytes->size());
    if (writes_.GetDataSize() >= kWriteBytes) send_writes();
    return bytes;
  }

  std::unique_ptr<Scan> scan() override {
    send_writes();
    return std::make_unique<PageScan>(threads(), scratch_);
  }

  void clear() override {
    if (!scratch_) return;
    threads().in_order([&threads = threads(), scratch = std::move(scratch_)]() mutable {
      threads.beside([last = std::move(scratch)] { return PageThreads::Result(); });
      return PageThreads::Result();
    });
    ++generation_;
    filter_.reset();
    writes_.Clear();
    size_ = {};
    reads_ = {};
    unsent_reads_.clear();
  }

  bool poll() override {
    if (!threads_) return false;
    now_ = Clock::now();
    threads_->poll();
    if (const auto damage = scratch_ ? scratch_->damage() : std::nullopt) options_.give_up(*damage);
    send_reads();
    if (now_ - swept_at_ > kTimeToTake) drop_unwanted_reads();
    return std::exchange(has_news_, false);
  }

  [[nodiscard]] bool is_reading() const override { return is_reading_; }

  void wait() override {
    if (!threads_) return;
    const bool was_idle = threads_->load() == 0;
    threads_->drain_in_order();
    if (was_idle) std::this_thread::sleep_for(200us);
  }

  [[nodiscard]] Size size() const override {
    return {size_.pages, size_.bytes, filter_ ? filter_->bytes() : 0};
  }

  [[nodiscard]] std::optional<std::string> failure() const override {
    return scratch_ ? scratch_->failure() : open_failure_;
  }

 private:
  struct Read {
    std::uint64_t number = 0;  // The page may change, and be asked for again, while it is read.
    bool is_done = false;
    std::optional<std::string> bytes;
    Clock::time_point wanted_at;
  };

  struct Request {
    std::string key;
    std::uint64_t number;
    std::optional<std::string> bytes;
  };

  // Most nodes never page, and need no threads.
  PageThreads& threads() {
    if (!threads_) threads_.emplace(options_.wake, options_.give_up);
    return *threads_;
  }

  const std::string& key_of(std::string_view name, std::uint64_t hash) {
    return key_.assign(1, static_cast<char>(PageFilter::first_byte(hash))).append(name);
  }

  // Each store has a folder of its own, since a scan may keep the last one open.
  void open() {
    if (Clock::now() < next_open_) return;
    next_open_ = Clock::time_point::max();
    threads().in_order(
        [this, folder = options_.folder / std::to_string(generation_)]() -> PageThreads::Result {
          try {
            return [this, opened = std::make_shared<Scratch>(folder, options_.env, options_.wake)] {
              scratch_ = opened;
              filter_ = std::make_shared<PageFilter>();
              open_failure_.reset();
              next_open_ = {};
            };
          } catch (const StorageError& error) {
            return [this, cause = std::string(error.what())] {
              open_failure_ = cause;
              next_open_ = Clock::now() + kReopenInterval;
            };
          }
        });
  }

  void send_writes() {
    if (writes_.Count() == 0) return;
    threads().in_order([scratch = scratch_, batch = std::make_shared<rocksdb::WriteBatch>(
                                                std::exchange(writes_, rocksdb::WriteBatch()))] {
      scratch->write(*batch);
      return PageThreads::Result();
    });
  }

  void uncount(std::string_view key, std::size_t bytes) {
    --size_.pages;
    size_.bytes -= key.size() - 1 + bytes;
  }

  void uncount_if_there(const std::string& key) {
    send_writes();
    threads().in_order(
        [this, key, scratch = scratch_, generation = generation_]() -> PageThreads::Result {
          const std::optional<std::string> old = scratch->read(key);
          if (!old) return {};
          return [this, key, generation, bytes = old->size()] {
            if (generation == generation_) uncount(key, bytes);
          };
        });
  }

  // One task reads at a time, and those that come meanwhile share the next.
  void send_reads() {
    if (is_reading_ || unsent_reads_.empty()) return;
    is_reading_ = true;
    send_writes();
    const auto end =
        unsent_reads_.begin() + std::min<std::ptrdiff_t>(kReadsAtOnce, std::ssize(unsent_reads_));
    auto requests = std::make_shared<std::vector<Request>>(
        std::move_iterator(unsent_reads_.begin()), std::move_iterator(end));
    unsent_reads_.erase(unsent_reads_.begin(), end);
    threads().in_order([this, scratch = scratch_, requests] {
      for (Request& request : *requests) request.bytes = scratch->read(request.key);
      return [this, requests] { finish_reads(*requests); };
    });
  }

  void finish_reads(std::vector<Request>& requests) {
    for (auto& [key, number, bytes] : requests) {
      const auto read = reads_.find(key);
      if (read != reads_.end() && read->second.number == number)
        read->second = {number, true, std::move(bytes), now_};
    }
    is_reading_ = false;
    has_news_ = true;
  }

  std::optional<std::string> read_now(const std::string& key) try {
    send_writes();
    threads().drain_in_order();
    threads().poll();  // A write that has failed must not pass for a page that is not there.
    return scratch_->read(key);
  } catch (const StorageError& error) {
    options_.give_up(error.what());
    throw;
  }

  void drop_unwanted_reads() {
    swept_at_ = now_;
    erase_if(reads_, [&](const auto& read) {
      return read.second.is_done && now_ - read.second.wanted_at > kTimeToTake;
    });
    if (reads_.empty()) reads_ = {};
  }

  PageFolderOptions options_;
  std::uint64_t generation_ = 0;
  Clock::time_point next_open_;
  std::optional<std::string> open_failure_;

  std::shared_ptr<Scratch> scratch_;
  std::shared_ptr<PageFilter> filter_;
  Size size_;
  rocksdb::WriteBatch writes_;
  std::string key_;

  boost::unordered_flat_map<std::string, Read> reads_;
  std::deque<Request> unsent_reads_;
  std::uint64_t last_read_ = 0;
  bool is_reading_ = false;
  bool has_news_ = false;
  Clock::time_point now_;
  Clock::time_point swept_at_;

  std::optional<PageThreads> threads_;  // Last, so that they end first.
};

}  // namespace

std::unique_ptr<keyspace::PageStore> make_page_folder(PageFolderOptions options) {
  return std::make_unique<PageFolder>(std::move(options));
}

}  // namespace joinery::storage
