#pragma once

#include "keyspace/paging/page_store.hpp"
#include "storage/paging/background.hpp"
#include "storage/paging/page_table.hpp"

namespace joinery::storage {

/// Reads the pages of some tables in the background, a little ahead of its caller.
class PageScan final : public keyspace::PageStore::Scan {
 public:
  PageScan(const PageTables& tables, Background& thread, Background::OnFailure on_failure);
  PageScan(const PageScan&) = delete;
  PageScan& operator=(const PageScan&) = delete;
  ~PageScan() override { thread_.release(std::move(source_)); }

  std::optional<std::vector<keyspace::Page>> next() override;

 private:
  void read_more();

  Background& thread_;
  Background::OnFailure on_failure_;
  std::shared_ptr<MergedTables> source_;
  std::shared_ptr<std::optional<std::vector<keyspace::Page>>> pages_;
};

}  // namespace joinery::storage
