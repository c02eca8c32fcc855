#pragma once

#include "keyspace/paging/page_store.hpp"
#include "storage/paging/page_threads.hpp"

namespace joinery::storage {

/// A pass that keeps its store open.
struct SharedPass {
  SharedPass(std::shared_ptr<Scratch> its_scratch, std::optional<std::uint8_t> first_byte)
      : scratch(std::move(its_scratch)), pass(*scratch, first_byte) {}

  std::shared_ptr<Scratch> scratch;
  Scratch::Pass pass;
};

/// Reads all of a folder's pages in the background, a little ahead of its caller. A page's name is
/// its key without the first byte.
class PageScan final : public keyspace::PageStore::Scan {
 public:
  /// It begins after the tasks that are now in order. With no store, it is empty.
  PageScan(PageThreads& threads, std::shared_ptr<Scratch> scratch);
  PageScan(const PageScan&) = delete;
  PageScan& operator=(const PageScan&) = delete;
  ~PageScan() override;

  std::optional<std::vector<keyspace::Page>> next() override;

 private:
  struct Shared;

  static PageThreads::Task read_more(const std::shared_ptr<Shared>& shared);

  PageThreads& threads_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace joinery::storage
