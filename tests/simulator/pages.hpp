#pragma once

#include "keyspace/paging/page_store.hpp"

#include <map>
#include <set>

namespace joinery::simulator {

/// A page store in memory. Every other answer is "not yet", and some names that have no page have
/// to be read all the same, as a filter makes them.
class Pages final : public keyspace::PageStore {
 public:
  Room room() override;
  void put(std::string_view name, std::string_view bytes, bool may_replace) override;
  std::optional<std::size_t> prepare(std::string_view name) override;
  std::optional<std::string> take(std::string_view name) override;
  std::unique_ptr<Scan> scan() override;
  void clear() override;
  bool poll() override;
  [[nodiscard]] bool is_reading() const override { return !asked_.empty(); }
  void wait() override {}
  [[nodiscard]] Size size() const override { return {pages_.size(), bytes_}; }
  [[nodiscard]] std::optional<std::string> failure() const override;

  bool is_full = false;
  std::uint64_t puts = 0;
  std::uint64_t takes = 0;
  std::uint64_t unprepared_takes = 0;  ///< Each of which would have waited for the disk.

 private:
  std::map<std::string, std::string, std::less<>> pages_;
  std::uint64_t bytes_ = 0;
  std::set<std::string, std::less<>> asked_;
  std::set<std::string, std::less<>> read_;
  std::uint64_t looks_ = 0;
};

}  // namespace joinery::simulator
