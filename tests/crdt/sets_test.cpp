#include <joinery/encoding.hpp>

#include <gmock/gmock.h>

#include <random>
#include <set>
#include <string>

namespace joinery {
namespace {

using testing::UnorderedElementsAre;

static_assert(std::ranges::forward_range<OrSet<int>>);

template <class Set>
std::vector<int> listed(const Set& set) {
  return {set.begin(), set.end()};
}

TEST(GSet, MergeIsUnion) {
  GSet<int> set;
  set.add(1);
  set.merge(GSet<int>().add(2));
  EXPECT_THAT(listed(set), UnorderedElementsAre(1, 2));
}

TEST(TwoPhaseSet, ARemovedElementNeverReturns) {
  TwoPhaseSet<int> set;
  set.add(1);
  set.remove(1);
  set.add(1);
  EXPECT_FALSE(set.merge(TwoPhaseSet<int>().add(1)));
  EXPECT_TRUE(set.empty());
}

TEST(TwoPhaseSet, RemovingAnElementThatIsNotHeldHasNoEffect) {
  TwoPhaseSet<int> set;
  set.remove(1);
  set.add(1);
  EXPECT_TRUE(set.contains(1));
}

TEST(OrSet, AddWinsOverConcurrentRemove) {
  OrSet<int> a;
  OrSet<int> b;
  b.merge(a.add("a", 1));
  const auto added = a.add("a", 1);
  a.merge(b.remove(1));
  b.merge(added);
  EXPECT_TRUE(a.contains(1));
  EXPECT_EQ(a, b);
}

TEST(OrSet, ARemoveThatOvertakesItsAddStillUndoesIt) {
  OrSet<int> a;
  const auto first = a.add("a", 1);
  const auto second = a.add("a", 2);
  OrSet<int> b;
  b.merge(a.remove(2));
  b.merge(second);
  b.merge(first);
  EXPECT_THAT(listed(b), UnorderedElementsAre(1));
}

TEST(OrSet, AnElementAddedConcurrentlyIsHeldOnce) {
  OrSet<int> set;
  for (const char* replica : {"a", "b", "c"}) {
    OrSet<int> theirs;
    for (int element = 0; element < 20; ++element) theirs.add(replica, element);
    set.merge(theirs);
  }
  EXPECT_EQ(set.size(), 20);
  EXPECT_EQ(listed(set).size(), 20);
  set.remove(7);
  EXPECT_FALSE(set.contains(7));
  EXPECT_EQ(set.size(), 19);
}

TEST(OrSet, ReadsAsAPlainSetWhileItGrowsAndShrinks) {
  std::mt19937 random(1);
  OrSet<int> set;
  OrSet<int> follower;
  std::set<int> model;
  for (const unsigned adds_in_100 : {90U, 0U, 50U, 0U}) {
    for (int step = 0; step < 8000; ++step) {
      const auto element = static_cast<int>(random() % 1000);
      if (random() % 100 < adds_in_100) {
        follower.merge(set.add("a", element));
        model.insert(element);
      } else {
        ASSERT_EQ(set.contains(element), model.erase(element) == 1);
        follower.merge(set.remove(element));
      }
      ASSERT_EQ(set.size(), model.size());
    }
    EXPECT_EQ(std::set<int>(set.begin(), set.end()), model);
    EXPECT_EQ(follower, set);
  }
}

TEST(OrSet, TakesAnElementThatLiesInTheSetItself) {
  OrSet<std::string> set;
  const std::string element(100, 'x');
  set.add("a", element);
  set.add("a", *set.begin());
  EXPECT_TRUE(set.contains(element));
  set.remove(*set.begin());
  EXPECT_TRUE(set.empty());
}

TEST(OrSet, RemovedElementsLeaveNothingBehind) {
  OrSet<int> set;
  for (int element = 0; element < 10'000; ++element) set.add("a", element);
  for (int element = 0; element < 10'000; ++element) set.remove(element * 7 % 10'000);
  EXPECT_LT(encode(set).size(), 32);
}

TEST(OrSet, ADeltaDoesNotGrowWithTheSet) {
  OrSet<int> set;
  for (int element = 0; element < 10'000; ++element) set.add(std::to_string(element % 50), element);
  EXPECT_LT(encode(set.add("0", -1)).size(), 40);
  EXPECT_LT(encode(set.remove(5)).size(), 40);
}

TEST(OrSet, OnlyWhatChangedIsMissingFromAPeer) {
  OrSet<int> a;
  for (int element = 0; element < 1000; ++element) a.add("a", element);
  for (int element = 0; element < 1000; element += 2) a.remove(element);
  const OrSet<int> b = a;
  OrSet<int> changes = a.add("a", -1);
  changes.merge(a.remove(501));
  EXPECT_EQ(a.missing(b.summary()), changes);
}

}  // namespace
}  // namespace joinery
