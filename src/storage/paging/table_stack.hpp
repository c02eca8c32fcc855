#pragma once

#include "storage/paging/background.hpp"
#include "storage/paging/page_folder.hpp"
#include "storage/paging/page_table.hpp"

#include <atomic>
#include <chrono>

namespace joinery::storage {

/// A page folder's tables. New ones are in memory. In the background, each few of about one size
/// are merged into a file, so their number grows with the logarithm of the pages'.
class TableStack {
 public:
  using Clock = std::chrono::steady_clock;

  explicit TableStack(const PageFolderOptions& options)
      : options_(options),
        small_{.thread{"page merges", options.wake}},
        large_{.thread{"large merges", options.wake}} {}
  TableStack(const TableStack&) = delete;
  TableStack& operator=(const TableStack&) = delete;
  ~TableStack() { *is_abandoned_ = true; }

  [[nodiscard]] const PageTables& tables() const { return tables_; }

  void push(std::shared_ptr<const PageTable> table);
  void clear();

  /// Takes the merges that have ended, and begins others. If it `is_idle`, it leaves no table in
  /// memory. `pages` is how many there are. Returns whether the tables have changed.
  bool poll(bool is_idle, std::size_t pages);
  void wait() const { small_.thread.drain(); }

  /// The merges are too far behind for it to take more.
  [[nodiscard]] bool is_backed_up() const;
  /// Why the last try to write a file failed, if it did. A large merge can be put off for long.
  [[nodiscard]] std::optional<std::string> failure() const {
    return small_.failure || !is_backed_up() ? small_.failure : large_.failure;
  }

 private:
  // A merge of large tables takes long, and must not keep those in memory waiting.
  struct Lane {
    Background thread;
    PageTables inputs;  // While it merges.
    std::optional<std::string> failure;
    Clock::time_point rests_until;
  };

  void begin_merge(Lane& lane, bool is_idle);
  [[nodiscard]] PageTables choose(const Lane& lane, bool is_idle) const;
  [[nodiscard]] std::size_t most_entries_of_merge(const PageTables& inputs) const;
  void end_merge(Lane& lane, std::shared_ptr<const PageTable> merged);

  const PageFolderOptions& options_;
  PageTables tables_;
  std::size_t pages_ = 0;  // As of the last poll.
  std::uint64_t files_ = 0;
  bool has_changed_ = false;
  std::shared_ptr<std::atomic<bool>> is_abandoned_ = std::make_shared<std::atomic<bool>>();
  Lane small_;
  Lane large_;
};

}  // namespace joinery::storage
