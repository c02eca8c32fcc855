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
  /// memory. Returns whether the tables have changed.
  bool poll(bool is_idle);
  void wait() const { small_.thread.drain(); }

  /// The merges are too far behind for it to take more.
  [[nodiscard]] bool is_backed_up() const;
  /// Why the last try to write a file failed, if it did.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

 private:
  // A merge of large tables takes long, and must not keep those in memory waiting.
  struct Lane {
    Background thread;
    PageTables inputs;  // While it merges.
    Clock::time_point rests_until;
  };

  void begin_merge(Lane& lane, bool is_idle);
  [[nodiscard]] PageTables choose(const Lane& lane, bool is_idle) const;
  void end_merge(Lane& lane, std::shared_ptr<const PageTable> merged);

  const PageFolderOptions& options_;
  PageTables tables_;
  std::uint64_t files_ = 0;
  bool has_changed_ = false;
  std::optional<std::string> failure_;
  std::shared_ptr<std::atomic<bool>> is_abandoned_ = std::make_shared<std::atomic<bool>>();
  Lane small_;
  Lane large_;
};

}  // namespace joinery::storage
