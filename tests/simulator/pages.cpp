#include "simulator/pages.hpp"

#include <stdexcept>
#include <utility>

namespace joinery::simulator {
namespace {

using keyspace::Page;

// It gives one page at a time.
class SlowScan final : public keyspace::PageStore::Scan {
 public:
  explicit SlowScan(std::map<std::string, std::string, std::less<>> pages)
      : pages_(std::move(pages)) {}

  std::optional<std::vector<Page>> next() override {
    if (++calls_ % 2 == 1) return std::nullopt;
    if (pages_.empty()) return std::vector<Page>();
    const auto first = pages_.extract(pages_.begin());
    return std::vector<Page>{{first.key(), first.mapped()}};
  }

 private:
  std::map<std::string, std::string, std::less<>> pages_;
  std::uint64_t calls_ = 0;
};

}  // namespace

Pages::Room Pages::room() {
  if (is_full) return Room::failing;
  return ++looks_ % 4 == 0 ? Room::busy : Room::ready;
}

std::optional<std::string> Pages::failure() const {
  return is_full ? std::optional<std::string>("it was told to be full") : std::nullopt;
}

void Pages::put(std::string_view name, std::string_view bytes, bool may_replace) {
  const auto [page, is_new] = pages_.try_emplace(std::string(name));
  if (!is_new && !may_replace) throw std::logic_error("a key is paged out while it is on disk");
  bytes_ += (is_new ? name.size() : 0) + bytes.size() - page->second.size();
  page->second = bytes;
  read_.erase(page->first);
  ++puts;
}

std::optional<std::size_t> Pages::prepare(std::string_view name) {
  const auto page = pages_.find(name);
  if (read_.contains(name) || (page == pages_.end() && name.back() % 4 != 0))
    return page == pages_.end() ? 0 : page->second.size();
  asked_.emplace(name);
  return std::nullopt;
}

std::optional<std::string> Pages::take(std::string_view name) {
  const auto page = pages_.find(name);
  if (page == pages_.end()) return std::nullopt;
  ++takes;
  if (read_.erase(page->first) == 0) ++unprepared_takes;
  bytes_ -= name.size() + page->second.size();
  return std::move(pages_.extract(page).mapped());
}

std::unique_ptr<keyspace::PageStore::Scan> Pages::scan() {
  return std::make_unique<SlowScan>(pages_);
}

void Pages::clear() {
  pages_.clear();
  bytes_ = 0;
  asked_.clear();
  read_.clear();
}

bool Pages::poll() {
  const bool has_news = is_reading();
  read_.merge(std::exchange(asked_, {}));
  return has_news;
}

}  // namespace joinery::simulator
