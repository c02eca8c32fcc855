#include "storage/paging/page_folder.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <random>
#include <thread>

namespace joinery::storage {
namespace {

using keyspace::PageStore;
using PageMap = std::map<std::string, std::string>;

class PageFolders : public testing::Test {
 protected:
  void TearDown() override {
    store_.reset();
    remove_all(root_);
  }

  void until(const std::function<bool()>& condition) {
    for (; !condition(); store_->poll())
      std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

  void put(const std::string& name, const std::string& bytes) {
    until([&] { return store_->room() == PageStore::Room::ready; });
    store_->put(name, bytes, /*may_replace=*/true);
    model_[name] = bytes;
  }

  void fill(int count) {
    for (; count > 0; --count) put(std::to_string(count), std::string(1000, 'v'));
  }

  PageMap rest_of(PageStore::Scan& scan) {
    PageMap all;
    until([&] {
      const auto pages = scan.next();
      for (const auto& [name, bytes] : pages.value_or(std::vector<keyspace::Page>()))
        EXPECT_TRUE(all.emplace(name, bytes).second);
      return pages && pages->empty();
    });
    return all;
  }

  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    std::error_code missing;
    return {std::filesystem::directory_iterator(root_ / "pages", missing), {}};
  }

  std::filesystem::path root_ = testing::TempDir() + "joinery-pages-" + std::to_string(getpid());
  std::unique_ptr<PageStore> store_ = make_page_folder(
      {root_ / "pages", [] {}, [](const std::string& cause) { throw std::logic_error(cause); }});
  PageMap model_;
};

TEST_F(PageFolders, TellWhenAScanCanGoOn) {
  fill(10);
  const auto scan = store_->scan();
  store_->wait();
  EXPECT_TRUE(store_->poll());
  EXPECT_TRUE(scan->next());
}

TEST_F(PageFolders, HoldWhatAMapDoesAndAScanSeesOneInstant) {
  std::mt19937 random(1);
  std::unique_ptr<PageStore::Scan> scan;
  PageMap scanned;
  for (int step = 0; step < 60'000; ++step, store_->poll()) {
    const std::string name = std::to_string(random() % 20'000);
    if (step == 30'000) std::tie(scan, scanned) = std::pair(store_->scan(), model_);
    if (random() % 3 != 0) {
      put(name, std::string(step % 5000 == 0 ? 200'000 : 1 + (random() % 1500), name.back()));
      continue;
    }
    const auto expected = model_.extract(name);
    if (random() % 2 == 0)
      until([&] { return store_->prepare(name) == (expected ? expected.mapped().size() : 0); });
    ASSERT_EQ(store_->take(name), expected ? std::optional(expected.mapped()) : std::nullopt);
  }
  EXPECT_TRUE(rest_of(*scan) == scanned);
  EXPECT_TRUE(rest_of(*store_->scan()) == model_);
  EXPECT_EQ(store_->size().pages, model_.size());
  scan.reset();
  store_->clear();
  until([&] { return files().empty(); });
  EXPECT_EQ(store_->take(model_.begin()->first), std::nullopt);
}

TEST_F(PageFolders, APageThatChangesWhileItIsReadIsReadAgain) {
  put("large", std::string(1'000'000, 'a'));
  ASSERT_EQ(store_->prepare("large"), std::nullopt);
  ASSERT_TRUE(store_->take("large"));
  put("large", std::string(900'000, 'b'));
  until([&] { return store_->prepare("large").has_value(); });
  EXPECT_TRUE(store_->take("large") == model_["large"]);
}

TEST_F(PageFolders, ADiskThatTakesNoFileLosesNoPageAndIsTriedAgain) {
  create_directories(root_);
  std::ofstream(root_ / "pages") << "in the way";
  until([&] {
    if (store_->room() == PageStore::Room::ready)
      put(std::to_string(model_.size()), std::string(50'000, 'v'));
    return store_->room() == PageStore::Room::failing;
  });
  EXPECT_THAT(store_->failure().value(), testing::HasSubstr("Not a directory"));
  EXPECT_TRUE(rest_of(*store_->scan()) == model_);
  remove(root_ / "pages");
  until([&] { return store_->room() == PageStore::Room::ready && !store_->failure(); });
  EXPECT_TRUE(rest_of(*store_->scan()) == model_);
}

TEST_F(PageFolders, DamageIsNeverTakenForAPageThatIsNotThere) {
  fill(10'000);
  const auto damage_and_read = [&] {
    for (const std::filesystem::path& file : files())
      std::fstream(file, std::ios::in | std::ios::out).seekp(5000).put('?');
    for (const auto& [name, bytes] : model_) ASSERT_EQ(store_->take(name), bytes);
  };
  EXPECT_THAT(damage_and_read,
              testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("a checksum is wrong")));
}

}  // namespace
}  // namespace joinery::storage
