#include "keyspace/ordered/sequence.hpp"

#include <gtest/gtest.h>

#include <random>

namespace joinery::keyspace {
namespace {

using Plain = std::map<std::string, std::pair<std::string, std::uint64_t>>;

void expect_same_from(const Sequence& items, const Plain& plain, const std::string& name) {
  auto next = plain.lower_bound(name);
  const auto rank = static_cast<std::size_t>(std::distance(plain.begin(), next));
  ASSERT_EQ(items.count_between("", name), rank);
  ASSERT_EQ(items.find(name).has_value(), plain.contains(name));
  items.visit_from(rank, Direction::forward, [&](const Item& item) {
    EXPECT_TRUE(item.name == next->first && item.value == next->second.first &&
                item.time == next->second.second);
    EXPECT_EQ(item.heading, item.time % 8 == 0 ? "other" : "usual");
    return ++next != plain.end();
  });
  EXPECT_EQ(next, plain.end());
  auto after = plain.upper_bound(name);
  items.visit_from(name, Direction::backward,
                   [&](const Item& item) { return item.name == (--after)->first; });
  EXPECT_EQ(after, plain.begin());
}

TEST(Sequence, ReadsAsAMapDoesWhileItGrowsAndShrinks) {
  std::mt19937_64 random(1);  // NOLINT(*-msc*)
  Sequence items;
  Plain plain;
  const std::size_t empty = items.footprint();
  for (int step = 0; step < 20'000; ++step) {
    const std::string name =
        std::string(random() % 3 * 20, 'p') + std::to_string(random() % 1500) + "end";
    if (random() % 20'000 < static_cast<std::uint64_t>(step)) {
      items.erase(name);
      plain.erase(name);
    } else {
      const auto& [value, time] = plain[name] = {
          std::string(random() % 100 == 0 ? 70'000 : random() % 40, 'v'), 1 + (random() >> 2U)};
      items.put({name, value, time, 0, time % 8 == 0 ? "other" : "usual"});
    }
    ASSERT_EQ(items.size(), plain.size());
    if (step % 400 == 0) expect_same_from(items, plain, name);
  }
  for (const auto& item : plain) items.erase(item.first);
  EXPECT_LT(items.footprint(), empty + 4096);
}

TEST(Sequence, ABookmarkMovesBackToAnItemThatComesBeforeIt) {
  Sequence items;
  items.set_bookmark("reader", {{"", "x5"}});
  for (const char* name : {"x7", "p1", "x3", "x4"}) items.put({name, ""});
  EXPECT_EQ(items.bookmark("reader")->name, "x3");
}

}  // namespace
}  // namespace joinery::keyspace
