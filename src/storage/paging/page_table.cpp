#include "storage/paging/page_table.hpp"

#include "keyspace/digest.hpp"
#include "storage/error.hpp"
#include "storage/gradual_deletion.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/uio.h>

namespace joinery::storage {
namespace {

constexpr std::size_t kBlockBytes = 4096;
constexpr std::size_t kLargeBlock = 65'536;  // It holds one hash, so a miss need not read it.
constexpr std::size_t kBytesPerWrite = 262'144;
constexpr std::uint64_t kBytesPerSync = std::uint64_t{4} << 20U;

std::array<char, sizeof(std::uint64_t)> checksum_bytes(std::string_view entries) {
  return std::bit_cast<std::array<char, sizeof(std::uint64_t)>>(keyspace::checksum(entries));
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

PageKey::PageKey(std::string_view its_name) : hash(keyspace::checksum(its_name)), name(its_name) {}

PageTable::PageTable(std::filesystem::path path, std::size_t most_entries)
    : path_(std::move(path)),
      file_(path_.empty() ? -1
                          : ::open(path_.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)),
      filter_(most_entries) {
  if (!is_in_memory() && file_.number < 0) throw StorageError(located(last_error()));
}

PageTable::~PageTable() {
  if (is_in_memory()) return;
  ::unlink(path_.c_str());
  free_gradually(file_);
}

std::string PageTable::located(std::string_view cause) const {
  return fmt::format("{}: {}", path_.string(), cause);
}

std::size_t PageTable::overhead() const {
  return filter_.bytes() + ((first_hashes_.size() + offsets_.size()) * sizeof(std::uint64_t));
}

std::optional<std::size_t> PageTable::block_of(std::uint64_t hash) const {
  const auto after = static_cast<std::size_t>(std::ranges::upper_bound(first_hashes_, hash) -
                                              first_hashes_.begin());
  if (after == 0) return std::nullopt;
  const bool is_large = offsets_[after] - offsets_[after - 1] > kLargeBlock;
  return is_large && first_hashes_[after - 1] != hash ? std::nullopt : std::optional(after - 1);
}

bool PageTable::read(std::size_t block, bool may_wait, std::string& entries) const {
  const std::size_t size = offsets_[block + 1] - offsets_[block];
  const std::size_t end = size - sizeof(std::uint64_t);
  if (!may_wait && size > kLargeBlock) return false;
  if (is_in_memory()) {
    entries.assign(memory_, offsets_[block], end);
    return true;
  }
  entries.resize(size);
  for (std::size_t done = 0; done < size;) {
    const iovec rest{&entries[done], size - done};
    const ssize_t count =
        ::preadv2(file_.number, &rest, 1, static_cast<off_t>(offsets_[block] + done),
                  may_wait ? 0 : RWF_NOWAIT);
    if (count <= 0 && !may_wait) return false;
    if (count <= 0) throw Corruption(located(count == 0 ? "it is cut short" : last_error()));
    done += static_cast<std::size_t>(count);
  }
  if (!std::ranges::equal(checksum_bytes({entries.data(), end}),
                          std::string_view(entries).substr(end)))
    throw Corruption(located("a checksum is wrong"));
  entries.resize(end);
  return true;
}

std::optional<std::string_view> PageTable::find(std::string_view entries, std::string_view name) {
  for (keyspace::ByteReader in(entries); !in.done();) {
    const bool is_wanted = in.sized() == name;
    const std::string_view bytes = in.sized();
    if (is_wanted) return bytes;
  }
  return std::nullopt;
}

PageTable::Writer::Writer(std::filesystem::path path, std::size_t most_entries)
    : table_(new PageTable(std::move(path), most_entries)) {}

void PageTable::Writer::add(const PageEntry& entry) {
  const auto& [key, bytes] = entry;
  std::string& out = table_->memory_;
  if (out.size() - block_start_ + key.name.size() + bytes.size() > kBlockBytes &&
      key.hash != last_hash_)
    end_block();
  if (out.size() == block_start_) table_->first_hashes_.push_back(key.hash);
  keyspace::append_sized(out, key.name);
  keyspace::append_sized(out, bytes);
  table_->filter_.add(last_hash_ = key.hash);
  ++table_->entries_;
}

void PageTable::Writer::end_block() {
  std::string& out = table_->memory_;
  if (out.size() == block_start_) return;
  const auto checksum = checksum_bytes(std::string_view(out).substr(block_start_));
  out.append(checksum.data(), checksum.size());
  table_->offsets_.push_back(table_->offsets_.back() + out.size() - block_start_);
  if (!table_->is_in_memory() && out.size() >= kBytesPerWrite) write_out();
  block_start_ = out.size();
}

void PageTable::Writer::write_out() {
  for (std::string_view rest = table_->memory_; !rest.empty();) {
    const ssize_t count = ::write(table_->file_.number, rest.data(), rest.size());
    if (count < 0) throw StorageError(table_->located(last_error()));
    rest.remove_prefix(static_cast<std::size_t>(count));
  }
  table_->memory_.clear();
  // Pages need not be durable. But left alone, the kernel writes hundreds of megabytes at once, and
  // the journal waits behind them.
  if (table_->bytes() - synced_ < kBytesPerSync) return;
  synced_ = table_->bytes();
  if (::fdatasync(table_->file_.number) != 0) throw StorageError(table_->located(last_error()));
}

std::shared_ptr<const PageTable> PageTable::Writer::finish() {
  end_block();
  if (!table_->is_in_memory()) write_out();
  table_->memory_.shrink_to_fit();
  table_->first_hashes_.shrink_to_fit();
  table_->offsets_.shrink_to_fit();
  return std::move(table_);
}

MergedTables::MergedTables(const PageTables& tables) {
  for (const auto& table : tables) sources_.push_back(std::make_unique<Source>(Source{table}));
}

// Returns false at its end.
bool MergedTables::advance(Source& source) {
  if (source.used == source.entries.size()) {
    if (source.next_block == source.table->blocks()) return false;
    if (source.entries.capacity() > kLargeBlock) std::string().swap(source.entries);
    source.table->read(source.next_block++, /*may_wait=*/true, source.entries);
    source.used = 0;
  }
  keyspace::ByteReader in(std::string_view(source.entries).substr(source.used));
  source.entry = {PageKey(in.sized()), in.sized()};
  source.used = static_cast<std::size_t>(in.position() - source.entries.data());
  return true;
}

const PageEntry* MergedTables::next() {
  std::erase_if(sources_, [](const auto& source) {
    return std::exchange(source->is_given, false) && !advance(*source);
  });
  if (sources_.empty()) return nullptr;
  const PageEntry* first = &sources_.front()->entry;
  for (const auto& source : sources_) {
    if (source->entry.key <= first->key) first = &source->entry;
  }
  for (const auto& source : sources_) source->is_given = source->entry.key == first->key;
  return first;
}

}  // namespace joinery::storage
