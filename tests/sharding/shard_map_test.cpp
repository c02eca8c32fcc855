#include "sharding/shard_map.hpp"
#include "sharding/guide.hpp"

#include <gtest/gtest.h>

namespace joinery::sharding {
namespace {

// Version 1 of the format, as it is stored and sent.
constexpr std::string_view kGoldenMap =
    "joinery shards 1\nversion 7 c0ffee 2a\n"
    "shard s1 0-99,16383 paris=10.0.0.1:6379 tokyo=[::1]:6379\n"
    "shard s2 100-16382 lima=l:1 paris=p:1 tokyo=t:1\n"
    "shard s3 none paris=p:2\nmove s2 s3 100-109\n";

ShardMap even_map(std::size_t count, const ShardMap& before = {}) {
  ShardMap map;
  for (std::size_t number = 1; number <= count; ++number)
    map.shards['s' + std::to_string(number)].members["a"] = "h:" + std::to_string(number);
  map.divide_evenly(before);
  map.check();
  return map;
}

TEST(ShardMap, ReadsAndWritesTheGoldenText) {
  const ShardMap map = ShardMap::read(kGoldenMap);
  EXPECT_EQ(map.version, 7);
  EXPECT_EQ(map.slots_of("s1").count(), 101);
  EXPECT_EQ(map.shards.at("s1").members.at("tokyo"), "[::1]:6379");
  EXPECT_EQ(map.move.value().slots.count(), 10);
  EXPECT_EQ(map.text(), kGoldenMap);
}

TEST(ShardMap, ANewShardTakesOnlyItsShareAndADrainedOneGivesOnlyItsOwn) {
  for (std::size_t count = 1; count < 20; ++count) {
    const ShardMap before = even_map(count);
    const ShardMap grown = even_map(count + 1, before);
    const ShardMap shrunk = even_map(count, grown);
    for (const auto& [name, shard] : before.shards) {
      EXPECT_TRUE((grown.slots_of(name) & ~shard.slots).none());
      EXPECT_TRUE((grown.slots_of(name) & ~shrunk.slots_of(name)).none());
      EXPECT_LE(grown.slots_of(name).count() - (kHashSlots / (count + 1)), 1);
    }
  }
}

TEST(Guide, SendsAVisitorWhereItsOwnSiteSaysAndThenForgetsIt) {
  const ShardMap map = ShardMap::read(kGoldenMap);
  Guide guide("s1", "tokyo");
  guide.set_serving("s2", "lima", true);
  EXPECT_EQ(guide.member_for("local", map, "s2"), "lima");
  guide.set_serving("s2", "tokyo", true);
  guide.note_host("local", 0);
  guide.note_host("early", 9000);

  guide.hear_of_visitors({"local", "early"}, {{"s2", "paris"}, {"s1", "nosuch"}}, 10'000);
  EXPECT_EQ(guide.member_for("local", map, "s2"), "tokyo");
  EXPECT_EQ(guide.member_for("early", map, "s2"), "paris");
  EXPECT_EQ(guide.member_for("early", map, "s1"), "tokyo");
  EXPECT_EQ(guide.own_hosts(), std::vector<std::string>{"local"});
  guide.forget_visitors(20'000);
  EXPECT_EQ(guide.member_for("early", map, "s2"), "tokyo");
}

}  // namespace
}  // namespace joinery::sharding
