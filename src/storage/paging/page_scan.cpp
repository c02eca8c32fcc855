#include "storage/paging/page_scan.hpp"

#include <utility>

namespace joinery::storage {
namespace {

using Pages = std::vector<keyspace::Page>;

constexpr std::size_t kPagesAtOnce = 1024;
constexpr std::size_t kPageBytesAtOnce = 131'072;

Pages next_pages(MergedTables& source) {
  Pages pages;
  for (std::size_t bytes = 0; pages.size() < kPagesAtOnce && bytes < kPageBytesAtOnce;) {
    const PageEntry* entry = source.next();
    if (entry == nullptr) break;
    if (entry->bytes.empty()) continue;
    pages.push_back({std::string(entry->key.name), std::string(entry->bytes)});
    bytes += entry->key.name.size() + entry->bytes.size();
  }
  return pages;
}

}  // namespace

PageScan::PageScan(const PageTables& tables, Background& thread, Background::OnFailure on_failure)
    : thread_(thread),
      on_failure_(std::move(on_failure)),
      source_(std::make_shared<MergedTables>(tables)),
      pages_(std::make_shared<std::optional<Pages>>()) {
  read_more();
}

void PageScan::read_more() {
  thread_.run(
      [source = source_, place = pages_] {
        return [place, pages = next_pages(*source)]() mutable { *place = std::move(pages); };
      },
      on_failure_);
}

std::optional<Pages> PageScan::next() {
  if (!*pages_ || (*pages_)->empty()) return *pages_;
  read_more();
  return std::exchange(*pages_, std::nullopt);
}

}  // namespace joinery::storage
