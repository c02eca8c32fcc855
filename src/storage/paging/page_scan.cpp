#include "storage/paging/page_scan.hpp"

namespace joinery::storage {
namespace {

constexpr std::size_t kPagesAtOnce = 1024;
constexpr std::size_t kPageBytesAtOnce = 131'072;

}  // namespace

struct PageScan::Shared {
  std::optional<SharedPass> source;                  // For the background.
  std::optional<std::vector<keyspace::Page>> pages;  // For the caller.
};

PageScan::PageScan(PageThreads& threads, std::shared_ptr<Scratch> scratch)
    : threads_(threads), shared_(std::make_shared<Shared>()) {
  if (!scratch) {
    shared_->pages.emplace();
    return;
  }
  threads.in_order([&threads, shared = shared_, scratch = std::move(scratch)] {
    shared->source.emplace(scratch, std::nullopt);
    threads.beside(read_more(shared));
    return PageThreads::Result();
  });
}

// Ending a pass can delete files, which takes time.
PageScan::~PageScan() {
  threads_.in_order([&threads = threads_, shared = shared_] {
    threads.beside([shared] {
      shared->source.reset();
      return PageThreads::Result();
    });
    return PageThreads::Result();
  });
}

PageThreads::Task PageScan::read_more(const std::shared_ptr<Shared>& shared) {
  return [shared]() -> PageThreads::Result {
    Scratch::Pass& pass = shared->source->pass;
    std::vector<keyspace::Page> pages;
    for (std::size_t bytes = 0;
         pages.size() < kPagesAtOnce && bytes < kPageBytesAtOnce && pass.next();) {
      pages.push_back({std::string(pass.key().substr(1)), std::string(pass.value())});
      bytes += pass.key().size() + pass.value().size();
    }
    return [shared, pages = std::make_shared<std::vector<keyspace::Page>>(std::move(pages))] {
      shared->pages = std::move(*pages);
    };
  };
}

std::optional<std::vector<keyspace::Page>> PageScan::next() {
  if (!shared_->pages || shared_->pages->empty()) return shared_->pages;
  threads_.beside(read_more(shared_));
  return std::exchange(shared_->pages, std::nullopt);
}

}  // namespace joinery::storage
