#include "storage/paging/table_stack.hpp"

#include "storage/error.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

namespace joinery::storage {
namespace {

constexpr std::size_t kMergedAtOnce = 4;
constexpr std::uint64_t kLargeTable = std::uint64_t{4} << 20U;
constexpr std::uint64_t kMostInMemory = std::uint64_t{6} << 20U;
constexpr std::size_t kMostTables = 64;
constexpr auto kRestAfterFailure = std::chrono::seconds(1);

bool is_large(const PageTable& table) {
  return !table.is_in_memory() && table.bytes() >= kLargeTable;
}

template <class Count>
Count sum_of(std::span<const PageTables::value_type> tables, Count (PageTable::*count)() const) {
  return std::transform_reduce(tables.begin(), tables.end(), Count{0}, std::plus(),
                               std::mem_fn(count));
}

// A large merge can wait, and the journal cannot, so it leaves as much free as it takes.
void require_room(const std::filesystem::path& folder, std::uint64_t bytes) {
  std::error_code ignored;
  if (bytes >= kLargeTable * kMergedAtOnce && space(folder, ignored).available < 2 * bytes)
    throw StorageError(folder.string() + ": the disk has no room to merge its files");
}

// The news that a page has been taken is needed only while an older table may have that page.
std::shared_ptr<const PageTable> merge(const PageTables& inputs, bool has_oldest,
                                       std::size_t entries, const std::filesystem::path& path,
                                       const std::atomic<bool>& is_abandoned) {
  std::error_code ignored;  // Making the file fails too.
  create_directories(path.parent_path(), ignored);
  require_room(path.parent_path(), sum_of(inputs, &PageTable::bytes));
  PageTable::Writer writer(path, entries);
  MergedTables merged(inputs);
  for (const PageEntry* entry = merged.next(); entry != nullptr && !is_abandoned;
       entry = merged.next()) {
    if (!entry->bytes.empty() || !has_oldest) writer.add(*entry);
  }
  return writer.finish();
}

}  // namespace

void TableStack::push(std::shared_ptr<const PageTable> table) {
  tables_.push_back(std::move(table));
  begin_merge(small_, /*is_idle=*/false);
}

void TableStack::clear() {
  *std::exchange(is_abandoned_, std::make_shared<std::atomic<bool>>()) = true;
  large_.thread.release(std::make_shared<std::array<PageTables, 3>>(
      std::array{std::exchange(tables_, {}), std::exchange(small_.inputs, {}),
                 std::exchange(large_.inputs, {})}));
  small_.failure = large_.failure = std::nullopt;
}

bool TableStack::poll(bool is_idle, std::size_t pages) {
  pages_ = pages;
  for (Lane* lane : {&small_, &large_}) {
    lane->thread.poll();
    begin_merge(*lane, is_idle);
  }
  return std::exchange(has_changed_, false);
}

bool TableStack::is_backed_up() const {
  std::uint64_t in_memory = 0;
  for (const auto& table : tables_) in_memory += table->is_in_memory() ? table->bytes() : 0;
  return in_memory >= kMostInMemory || tables_.size() >= kMostTables;
}

// The newest of the lane's tables, back to one that is larger than all of those together.
PageTables TableStack::choose(const Lane& lane, bool is_idle) const {
  const auto end = &lane == &small_
                       ? tables_.end()
                       : std::ranges::find_if(tables_ | std::views::reverse, [](const auto& table) {
                           return is_large(*table);
                         }).base();
  // Names that are written again and again leave old entries, which only a merge of all removes.
  if (&lane == &large_ && end - tables_.begin() > 1 &&
      sum_of({tables_.begin(), end}, &PageTable::entries) > pages_ + (pages_ / 4))
    return {tables_.begin(), end};
  auto begin = end;
  std::uint64_t bytes = 0;
  std::uint64_t in_memory = 0;
  for (; begin != tables_.begin(); --begin) {
    const PageTable& older = *begin[-1];
    if (&lane == &small_ && is_large(older)) break;
    if (tables_.size() < kMostTables && begin != end && !older.is_in_memory() &&
        older.bytes() > bytes + (bytes / 2))
      break;
    bytes += older.bytes();
    in_memory += older.is_in_memory() ? older.bytes() : 0;
  }
  const bool is_due = std::cmp_greater_equal(end - begin, kMergedAtOnce) ||
                      in_memory >= (is_idle ? 1 : kMostInMemory / 3);
  return is_due ? PageTables(begin, end) : PageTables();
}

// It sizes the filter. A merge of the oldest keeps only pages, some of which newer tables undo.
std::size_t TableStack::most_entries_of_merge(const PageTables& inputs) const {
  const std::size_t entries = sum_of(inputs, &PageTable::entries);
  if (inputs.front() != tables_.front() || !is_large(*inputs.front())) return entries;
  return std::min(entries, pages_ + sum_of(tables_, &PageTable::entries) - entries);
}

void TableStack::begin_merge(Lane& lane, bool is_idle) {
  if (!lane.inputs.empty()) return;
  PageTables inputs = choose(lane, is_idle);
  if (inputs.empty() || Clock::now() < lane.rests_until) return;
  lane.inputs = std::move(inputs);
  lane.thread.run(
      [this, &lane, inputs = lane.inputs, has_oldest = lane.inputs.front() == tables_.front(),
       entries = most_entries_of_merge(lane.inputs),
       path = options_.folder / std::to_string(++files_), is_abandoned = is_abandoned_] {
        return [this, &lane, merged = merge(inputs, has_oldest, entries, path, *is_abandoned),
                is_abandoned] {
          if (!*is_abandoned) end_merge(lane, merged);
        };
      },
      [this, &lane, is_abandoned = is_abandoned_](const std::string& cause, bool is_damage) {
        if (*is_abandoned) return;
        if (is_damage) options_.give_up(cause);
        lane.failure = cause;
        lane.inputs.clear();
        lane.rests_until = Clock::now() + kRestAfterFailure;
      });
}

void TableStack::end_merge(Lane& lane, std::shared_ptr<const PageTable> merged) {
  const auto first = std::ranges::find(tables_, lane.inputs.front());
  const auto after = tables_.erase(first, first + std::ssize(lane.inputs));
  if (merged->entries() > 0) tables_.insert(after, std::move(merged));
  lane.thread.release(std::make_shared<PageTables>(std::exchange(lane.inputs, {})));
  lane.failure.reset();
  has_changed_ = true;
}

}  // namespace joinery::storage
