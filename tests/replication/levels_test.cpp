// When a cluster's level rises. A member whose top level is one stands for the older program.

#include "scripted_cluster.hpp"

#include <gmock/gmock.h>

namespace joinery::simulator {
namespace {

using keyspace::Level;

class Levels : public ScriptedCluster, public testing::WithParamInterface<bool> {
 protected:
  Levels() {
    if (GetParam()) world_.broker.emplace(SIZE_MAX);
  }

  void found_old(const std::vector<std::string>& names) { found(names, {.top_level = Level::one}); }

  void install(const std::string& name, Level top_level) {
    world_[name].settings.top_level = top_level;
    restart(name);
    wait(7);
  }

  void add_newcomer(const std::string& name, Level top_level) {
    world_["a"].replica().add_member(name, "");
    world_.start(world_.add({.name = name, .joins = true, .top_level = top_level}));
    wait(7);
  }

  std::string upgrade(const std::string& name) {
    return world_[name].replica().levels().upgrade().value_or("done");
  }

  // Of each member's folder.
  std::string levels() {
    std::string all;
    for (const Machine& machine : world_.machines)
      all += std::to_string(number_of(machine.disk.level()));
    return all;
  }
};

INSTANTIATE_TEST_SUITE_P(OnLinksAndOnAHub, Levels, testing::Bool());

TEST_P(Levels, ANewClusterStartsAtTheTop) {
  found({"a", "b", "c"});
  EXPECT_EQ(levels(), "222");
}

TEST_P(Levels, NewFoundersRaiseNobodyThoughTheyMeetEachOtherFirst) {
  found({"b", "c"}, {.peers = {"a"}});
  EXPECT_EQ(world_["b"].replica().levels().announced(), Level::two);
  set("b");
  found({"a"}, {.peers = {"b", "c"}, .top_level = Level::one});
  wait();
  EXPECT_EQ(get("a"), "v");
  EXPECT_EQ(levels(), "111");
  EXPECT_EQ(world_["b"].replica().levels().announced(), Level::one);
}

TEST_P(Levels, OnlyAnOperatorRaisesAnOldClusterAndOnlyOnceAllCanFollow) {
  found_old({"a", "b", "c"});
  install("a", Level::two);
  EXPECT_EQ(upgrade("a"), "b runs an older Joinery; c runs an older Joinery");
  install("b", Level::two);
  install("c", Level::two);
  install("b", Level::one);
  EXPECT_EQ(upgrade("a"), "b runs an older Joinery");
  install("b", Level::two);
  EXPECT_EQ(levels(), "111");
  EXPECT_EQ(upgrade("a"), "done");
  wait();
  EXPECT_EQ(levels(), "222");
}

TEST_P(Levels, ALevelDoesNotRiseWhileAMemberMayKnowOfAnother) {
  found_old({"a", "b"});
  install("a", Level::two);
  install("b", Level::two);
  world_["a"].replica().add_member("c", "");
  EXPECT_EQ(upgrade("a"), "b has yet to confirm the member list; c has not been heard from");
}

TEST_P(Levels, ANewcomerBelowTheLevelGetsNoSeat) {
  found({"a", "b"});
  add_newcomer("c", Level::one);
  EXPECT_EQ(world_["c"].ledger().member_state().generation, 0);
  install("c", Level::two);
  EXPECT_TRUE(world_["c"].is_ready());
  EXPECT_EQ(levels(), "222");
}

TEST_P(Levels, ANodeThatBeganAloneDoesNotRaiseAnOldCluster) {
  found({"a"}, {.peers = {"b"}, .top_level = Level::one});
  install("a", Level::two);
  isolate("a");
  isolate("b");
  world_.blocked.insert({{"a", "b"}, {"b", "a"}});
  found({"b"});
  world_["b"].settings.peers = {"a"};
  restart("b");
  set("b");
  heal();
  EXPECT_EQ(levels(), "12");
  EXPECT_THAT(status("a", "b").problem, testing::HasSubstr("b began alone, at level 2"));
}

TEST_P(Levels, TheLevelOutlivesTheJournal) {
  found({"a"});
  finish_checkpoint("a");
  wait();
  world_["a"].settings.peers = {"b"};
  restart("a");
  EXPECT_EQ(world_["a"].ledger().level(), Level::two);
}

}  // namespace
}  // namespace joinery::simulator
