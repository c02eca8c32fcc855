#include <joinery/encoding.hpp>

#include <gmock/gmock.h>

#include <string>

namespace joinery {
namespace {

using testing::ElementsAre;
using Albums = OrMap<std::string, OrMap<std::string, OrSet<std::string>>>;

TEST(EnableWinsFlag, EnableWinsOverConcurrentDisable) {
  EnableWinsFlag a;
  EXPECT_FALSE(a.value());
  EnableWinsFlag b = a.enable("a");
  a.disable();
  EXPECT_FALSE(a.value());
  a.merge(b.enable("b"));
  EXPECT_TRUE(a.value());
}

TEST(DisableWinsFlag, DisableWinsOverConcurrentEnable) {
  DisableWinsFlag a;
  EXPECT_FALSE(a.value());
  a.enable("a");
  EXPECT_TRUE(a.value());
  a.merge(DisableWinsFlag().disable("b"));
  EXPECT_FALSE(a.value());
  a.enable("a");
  EXPECT_TRUE(a.value());
}

TEST(OrMap, ARemoveUndoesOnlyWhatItHasSeenUnderTheKey) {
  Albums a;
  Albums b;
  b.merge(a["trip"]["photo"].add("a", "seen"));
  const Albums concurrent = a["trip"]["photo"].add("a", "unseen");
  a.merge(b.remove("trip"));
  b.merge(concurrent);
  EXPECT_EQ(a, b);
  EXPECT_FALSE(a["trip"]["photo"].contains("seen"));
  EXPECT_TRUE(a["trip"]["photo"].contains("unseen"));
}

TEST(OrMap, AHandleCannotBeAssignedTo) {
  Albums albums;
  using Album = decltype(albums["trip"]);
  using Photo = decltype(albums["trip"]["photo"]);
  static_assert(!std::is_assignable_v<Album, Album> && !std::is_assignable_v<Album&, Album&>);
  static_assert(!std::is_assignable_v<Photo, Photo>);
  static_assert(std::copy_constructible<Photo> && std::copyable<Albums>);
}

TEST(OrMap, AKeyIsThereOnlyWhileItHoldsSomething) {
  Albums albums;
  EXPECT_TRUE(albums["trip"]["photo"].empty());
  EXPECT_TRUE(albums.empty());
  albums["trip"]["photo"].add("a", "sunset");
  albums["home"]["photo"].add("a", "cat");
  EXPECT_THAT(albums.keys(), ElementsAre("home", "trip"));
  albums["trip"]["photo"].remove("sunset");
  EXPECT_THAT(albums.keys(), ElementsAre("home"));
}

TEST(OrMap, ARemovedValueDoesNotReturnWithItsKey) {
  OrMap<int, MvRegister<int>> map;
  const auto old_write = map[1].set("a", 10);
  map.remove(1);
  map[1].set("b", 20);
  EXPECT_FALSE(map.merge(old_write));
  EXPECT_THAT(std::as_const(map)[1].values(), ElementsAre(20));
}

TEST(OrMap, ACopyIsIndependent) {
  OrMap<int, EnableWinsFlag> original;
  original[1].enable("a");
  OrMap<int, EnableWinsFlag> copy;
  copy = original;
  copy[1].disable();
  EXPECT_TRUE(original[1].value());
  EXPECT_TRUE(copy.empty());
}

TEST(OrMap, AHandleOutlivesItsKey) {
  Albums albums;
  auto tags = albums["trip"]["photo"];
  tags.add("a", "sunset");
  albums.clear();
  EXPECT_TRUE(tags.empty());
  tags.add("a", "beach");
  EXPECT_EQ(*albums["trip"]["photo"].begin(), "beach");
}

TEST(OrMap, RemovedKeysLeaveNothingBehindAndDeltasStaySmall) {
  Albums albums;
  for (int i = 0; i < 5000; ++i) albums[std::to_string(i % 70)]["p"].add("a", std::to_string(i));
  EXPECT_LT(encode(albums["3"]["p"].add("a", "new")).size(), 64);
  for (const std::string& key : albums.keys()) albums.remove(key);
  EXPECT_LT(encode(albums).size(), 32);
}

}  // namespace
}  // namespace joinery
