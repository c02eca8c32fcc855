#pragma once

#include "storage/descriptor.hpp"
#include "storage/paging/name_filter.hpp"

#include <compare>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace joinery::storage {

/// A page's name with its hash, by which pages are sorted. The hash is the same at every member, so
/// one's sweep writes in the order in which another's pages lie.
struct PageKey {
  explicit PageKey(std::string_view its_name);
  PageKey(std::uint64_t its_hash, std::string_view its_name) : hash(its_hash), name(its_name) {}

  std::uint64_t hash;
  std::string_view name;

  friend auto operator<=>(const PageKey&, const PageKey&) = default;
};

/// A page, or with no bytes the news that an older table's has been taken.
struct PageEntry {
  PageKey key{0, {}};
  std::string_view bytes;
};

/// Entries in order of key, in a file or in memory. It never changes, and any thread may read it.
///
/// Each entry is two strings. They are in blocks of about 4 KiB, each followed by its checksum.
/// Reading throws `Corruption`.
class PageTable {
 public:
  class Writer;

  PageTable(const PageTable&) = delete;
  PageTable& operator=(const PageTable&) = delete;
  /// Deletes its file.
  ~PageTable();

  [[nodiscard]] const NameFilter& filter() const { return filter_; }
  [[nodiscard]] bool is_in_memory() const { return path_.empty(); }
  [[nodiscard]] std::size_t entries() const { return entries_; }
  [[nodiscard]] std::uint64_t bytes() const { return offsets_.back(); }
  /// Of its filter and its index.
  [[nodiscard]] std::size_t overhead() const;

  [[nodiscard]] std::size_t blocks() const { return first_hashes_.size(); }
  /// The one that would hold this hash, if any would.
  [[nodiscard]] std::optional<std::size_t> block_of(std::uint64_t hash) const;

  /// Replaces `entries` with a block's. Unless it `may_wait`, it returns false for a block that is
  /// large, or that the kernel does not have in its cache.
  bool read(std::size_t block, bool may_wait, std::string& entries) const;

  /// The bytes of the entry with this name among those.
  static std::optional<std::string_view> find(std::string_view entries, std::string_view name);

 private:
  PageTable(std::filesystem::path path, std::size_t most_entries);

  [[nodiscard]] std::string located(std::string_view cause) const;

  std::filesystem::path path_;
  Descriptor file_;
  std::string memory_;  // All of it, or what is yet to be written.
  NameFilter filter_;
  std::vector<std::uint64_t> first_hashes_;  // Of each block.
  std::vector<std::uint64_t> offsets_{0};    // Of each block, and of the end.
  std::size_t entries_ = 0;
};

/// Throws `StorageError`.
class PageTable::Writer {
 public:
  /// With no path, the table is in memory.
  Writer(std::filesystem::path path, std::size_t most_entries);

  /// In order of key.
  void add(const PageEntry& entry);
  std::shared_ptr<const PageTable> finish();

 private:
  void end_block();
  void write_out();

  std::shared_ptr<PageTable> table_;
  std::size_t block_start_ = 0;  // In the table's `memory_`.
  std::uint64_t synced_ = 0;
  std::uint64_t last_hash_ = 0;
};

using PageTables = std::vector<std::shared_ptr<const PageTable>>;  // The oldest first.

/// Reads some tables as one, in order. Of the entries for one name it gives the newest.
class MergedTables {
 public:
  explicit MergedTables(const PageTables& tables);

  /// Null at the end. It is valid until the next call, which may wait for the disk.
  const PageEntry* next();

 private:
  struct Source {
    std::shared_ptr<const PageTable> table;
    std::size_t next_block = 0;
    std::string entries;
    std::size_t used = 0;
    PageEntry entry;
    bool is_given = true;
  };

  static bool advance(Source& source);

  std::vector<std::unique_ptr<Source>> sources_;
};

}  // namespace joinery::storage
