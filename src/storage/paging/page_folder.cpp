#include "storage/paging/page_folder.hpp"

#include "storage/error.hpp"
#include "storage/paging/page_buffer.hpp"
#include "storage/paging/page_scan.hpp"
#include "storage/paging/table_stack.hpp"

#include <thread>

namespace joinery::storage {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kReviewInterval = 2s;

// The block that was last read from a table. A sweep looks pages up in the order in which they lie.
struct LastBlock {
  std::size_t number = SIZE_MAX;
  std::string entries;
  std::size_t searched = 0;  // Up to the end of the entry that was last found.
};

// Gives no bytes if there is no such page, and nothing if it would have to wait and may not.
std::optional<std::string> find_in(const PageTables& tables, const PageKey& key, bool may_wait,
                                   std::vector<LastBlock>& last_blocks) {
  last_blocks.resize(tables.size());
  for (const auto& table : tables) table->filter().prefetch(key.hash);
  for (std::size_t at = tables.size(); at-- > 0;) {
    const PageTable& table = *tables[at];
    const auto block = table.filter().may_have(key.hash) ? table.block_of(key.hash) : std::nullopt;
    if (!block) continue;
    auto& [number, entries, searched] = last_blocks[at];
    if (number != block) {
      number = SIZE_MAX;
      if (!table.read(*block, may_wait, entries)) return std::nullopt;
      number = *block;
      searched = 0;
    }
    const std::string_view all = entries;
    auto bytes = PageTable::find(all.substr(searched), key.name);
    if (!bytes) bytes = PageTable::find(all.substr(0, searched), key.name);
    if (!bytes) continue;
    searched = static_cast<std::size_t>(bytes->data() - all.data()) + bytes->size();
    return std::string(*bytes);
  }
  return "";
}

class PageFolder final : public keyspace::PageStore {
 public:
  explicit PageFolder(PageFolderOptions options) : options_(std::move(options)) {
    std::error_code ignored;  // What is left is written over.
    remove_all(options_.folder, ignored);
  }

  Room room() override {
    if (!stack_.is_backed_up()) return Room::ready;
    return failure() ? Room::failing : Room::busy;
  }

  void put(std::string_view name, std::string_view bytes, bool may_replace) override {
    const PageKey key(name);
    if (may_replace) uncount_old(key);
    ++size_.pages;
    size_.bytes += name.size() + bytes.size();
    write({key, bytes});
  }

  std::optional<std::size_t> prepare(std::string_view name) override {
    const PageKey key(name);
    if (Read* read = read_of(key)) {
      read->is_wanted = true;
      return read->bytes ? std::optional(read->bytes->size()) : std::nullopt;
    }
    std::optional<std::string> bytes = find(key, /*may_wait=*/false);
    if (bytes && bytes->empty()) {
      last_miss_ = name;
      return 0;
    }
    const Read& read = reads_[std::string(name)] = {++last_read_, std::move(bytes)};
    if (read.bytes) return read.bytes->size();
    ++reading_;
    find_later(name, [this, number = read.number](const PageKey& its_key, std::string found) {
      if (Read* asked = read_of(its_key); asked != nullptr && asked->number == number)
        asked->bytes = std::move(found);
      --reading_;
    });
    return std::nullopt;
  }

  std::optional<std::string> take(std::string_view name) override {
    if (name == last_miss_) return std::nullopt;
    const PageKey key(name);
    Read* read = read_of(key);
    std::string bytes = read != nullptr && read->bytes ? std::exchange(*read->bytes, {})
                                                       : *find(key, /*may_wait=*/true);
    if (bytes.empty()) return std::nullopt;
    uncount(name, bytes);
    write({key});
    return bytes;
  }

  std::unique_ptr<Scan> scan() override {
    empty_buffer();
    return std::make_unique<PageScan>(stack_.tables(), reader_, on_failure());
  }

  void clear() override {
    buffer_.take();
    stack_.clear();
    last_blocks_.clear();
    reads_ = Reads();
    size_ = {};
    ++generation_;
  }

  bool poll() override {
    const bool has_read = reader_.poll();
    bool is_idle = false;
    if (const Clock::time_point now = Clock::now(); now >= next_review_) {
      next_review_ = now + kReviewInterval;
      is_idle = !std::exchange(has_written_, false);
      if (is_idle) empty_buffer();
      drop_unwanted_reads();
    }
    const bool has_merged = stack_.poll(is_idle, size_.pages);
    if (has_merged) last_blocks_.clear();
    return has_read || has_merged;
  }

  [[nodiscard]] bool is_reading() const override { return reading_ > 0; }

  void wait() override {
    reader_.drain();
    if (!stack_.is_backed_up()) return;
    stack_.wait();
    std::this_thread::sleep_for(1ms);  // It may be a large merge that it waits for.
  }

  [[nodiscard]] Size size() const override {
    Size size = size_;
    for (const auto& table : stack_.tables()) size.filter_bytes += table->overhead();
    return size;
  }

  [[nodiscard]] std::optional<std::string> failure() const override { return stack_.failure(); }

 private:
  // A page that has been sent for.
  struct Read {
    std::uint64_t number = 0;  // The page may change, and be sent for again, while it is read.
    std::optional<std::string> bytes;
    bool is_wanted = true;  // Since the last review.
  };

  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  using Reads = boost::unordered_flat_map<std::string, Read, NameHash, std::equal_to<>>;

  Read* read_of(const PageKey& key) {
    const auto read = reads_.empty() ? reads_.end() : reads_.find(key.name);
    return read == reads_.end() ? nullptr : &read->second;
  }

  Background::OnFailure on_failure() {
    return [this](const std::string& cause, bool /*is_damage*/) { options_.give_up(cause); };
  }

  std::optional<std::string> find(const PageKey& key, bool may_wait) try {
    if (const auto bytes = buffer_.find(key)) return std::string(*bytes);
    if (auto bytes = find_in(stack_.tables(), key, /*may_wait=*/false, last_blocks_);
        bytes || !may_wait)
      return bytes;
    std::vector<LastBlock> blocks;  // These may be large.
    return find_in(stack_.tables(), key, may_wait, blocks);
  } catch (const Corruption& error) {
    options_.give_up(error.what());
    throw;
  }

  // In the tables as they are now.
  void find_later(std::string_view name, std::function<void(const PageKey&, std::string)> take) {
    reader_.run(
        [name = std::string(name), tables = stack_.tables(), take = std::move(take)] {
          std::vector<LastBlock> blocks;
          return [name, take,
                  bytes = *find_in(tables, PageKey(name), /*may_wait=*/true, blocks)]() mutable {
            take(PageKey(name), std::move(bytes));
          };
        },
        on_failure());
  }

  void write(const PageEntry& entry) {
    if (!reads_.empty()) reads_.erase(entry.key.name);
    last_miss_.clear();
    has_written_ = true;
    buffer_.set(entry);
    if (buffer_.is_full()) empty_buffer();
  }

  void empty_buffer() {
    if (!buffer_.empty()) stack_.push(buffer_.take());
  }

  void uncount(std::string_view name, std::string_view bytes) {
    if (bytes.empty()) return;
    --size_.pages;
    size_.bytes -= name.size() + bytes.size();
  }

  void uncount_old(const PageKey& key) {
    if (const std::optional<std::string> old = find(key, /*may_wait=*/false)) {
      uncount(key.name, *old);
      return;
    }
    find_later(key.name,
               [this, generation = generation_](const PageKey& its_key, const std::string& old) {
                 if (generation == generation_) uncount(its_key.name, old);
               });
  }

  void drop_unwanted_reads() {
    erase_if(reads_, [](auto& read) {
      return read.second.bytes && !std::exchange(read.second.is_wanted, false);
    });
    if (reads_.empty()) reads_ = Reads();
  }

  PageFolderOptions options_;
  PageBuffer buffer_;
  TableStack stack_{options_};
  std::vector<LastBlock> last_blocks_;  // One for each table.
  Size size_;
  std::uint64_t generation_ = 0;
  bool has_written_ = false;  // Since the last review.
  Clock::time_point next_review_;

  Reads reads_;
  std::string last_miss_;  // A write asks twice: before it runs, and as it does.
  std::uint64_t last_read_ = 0;
  std::size_t reading_ = 0;
  Background reader_{"page reads", options_.wake};
};

}  // namespace

std::unique_ptr<keyspace::PageStore> make_page_folder(PageFolderOptions options) {
  return std::make_unique<PageFolder>(std::move(options));
}

}  // namespace joinery::storage
