#pragma once

#include "storage/paging/page_table.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory_resource>

namespace joinery::storage {

/// The newest entries, until there are enough for a table.
class PageBuffer {
 public:
  void set(const PageEntry& entry) {
    entries_.insert_or_assign({entry.key.hash, keep(entry.key.name)}, keep(entry.bytes));
  }

  [[nodiscard]] std::optional<std::string_view> find(const PageKey& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool is_full() const {
    return bytes_ + (entries_.size() * sizeof(PageEntry)) >= kFullBytes;
  }

  /// Makes a table in memory of all that it holds, and is then empty.
  std::shared_ptr<const PageTable> take() {
    std::vector<PageEntry> sorted;
    sorted.reserve(entries_.size());
    for (const auto& [key, bytes] : entries_) sorted.push_back({key, bytes});
    std::ranges::sort(sorted, {}, &PageEntry::key);
    PageTable::Writer writer({}, sorted.size());
    for (const PageEntry& entry : sorted) writer.add(entry);
    entries_ = decltype(entries_)();
    arena_.release();
    bytes_ = 0;
    return writer.finish();
  }

 private:
  struct Hash {
    std::size_t operator()(const PageKey& key) const { return key.hash; }
  };

  static constexpr std::size_t kFullBytes = 786'432;

  std::string_view keep(std::string_view bytes) {
    if (bytes.empty()) return {};
    char* const copy = static_cast<char*>(arena_.allocate(bytes.size(), 1));
    bytes_ += bytes.copy(copy, bytes.size());
    return {copy, bytes.size()};
  }

  std::pmr::monotonic_buffer_resource arena_;
  boost::unordered_flat_map<PageKey, std::string_view, Hash> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace joinery::storage
