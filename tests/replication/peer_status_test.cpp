// Silent, dead and misspelt members, and what is said of them.

#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

using Peers = ScriptedCluster;

TEST_F(Peers, AMembersOwnLongTurnIsNotItsPeersSilence) {
  found({"a", "b"});
  world_.advance(60'000);
  world_.turn(world_["a"]);
  EXPECT_EQ(status("a", "b").link, "up");
}

TEST_F(Peers, ABusyPeerKeepsItsLink) {
  found({"a", "b"});
  cut("a", "b");
  wait(20);
  EXPECT_EQ(status("a", "b").link, "down");
  EXPECT_EQ(status("a", "b").problem, "nothing was heard for 5 seconds");
  mend("a", "b");
  for (Connection& connection : world_.connections) {
    for (Pipe& pipe : connection.pipes) world_.deliver(pipe);
  }
  wait();
  EXPECT_EQ(status("a", "b").link, "up");
  EXPECT_EQ(logged("a", "b is heard again"), 1);
  EXPECT_EQ(logged("a", "no link"), 0);
}

TEST_F(Peers, ALinkThatStaysSilentIsDropped) {
  found({"a", "b"});
  cut("a", "b");
  wait(32);
  EXPECT_TRUE(world_.connections.empty());
  EXPECT_EQ(logged("a", "no link to b: nothing was heard for 30 seconds"), 1);
}

TEST_F(Peers, ADeadMemberIsNeverRelayedAndHasNoSkew) {
  found({"a", "b", "c"});
  world_["c"].skew = 4000;
  restart("c");
  wait();
  EXPECT_NEAR(static_cast<double>(status("a", "c").clock_skew), 4000, 200);
  world_.crash(world_["c"]);
  world_.run_smoothly(100);
  for (int round = 0; round < 80; ++round) {
    world_.run_smoothly(100);
    for (const char* name : {"a", "b"}) {
      ASSERT_EQ(status(name, "c").link, "down");
      ASSERT_EQ(status(name, "c").clock_skew, 0);
    }
  }
  EXPECT_EQ(world_["a"].replica().clock_skews().size(), 1);

  restart("a");  // It now gets c's last report as its first.
  for (int round = 0; round < 50; ++round) {
    world_.run_smoothly(100);
    ASSERT_EQ(status("a", "c").link, "down");
  }
}

TEST_F(Peers, ALivingMemberIsRelayedWithItsSkew) {
  cut("a", "c");
  found({"a", "b", "c"});
  world_["c"].skew = -4000;
  restart("c");
  wait(5);
  for (int round = 0; round < 50; ++round) {
    world_.run_smoothly(100);
    ASSERT_EQ(status("a", "c").link, "relayed");
  }
  const std::vector<Milliseconds> skews = world_["a"].replica().clock_skews();
  ASSERT_EQ(skews.size(), 2);
  EXPECT_NEAR(static_cast<double>(skews[1]), -4000, 200);
}

TEST_F(Peers, AWriteAfterAnIdleHourDoesNotLookLikeASkew) {
  found({"a", "b"});
  world_.run_smoothly(3'600'000);
  world_.advance(1000);
  world_["b"].sync();
  set("b");  // Its heartbeat goes before the write is durable.
  for (Connection& connection : world_.connections) {
    for (Pipe& pipe : connection.pipes) world_.deliver(pipe);
  }
  EXPECT_NEAR(static_cast<double>(status("a", "b").clock_skew), 0, 200);
}

TEST_F(Peers, ANameThatWasNeverHeardFromIsReportedUntilItIsRetired) {
  found({"a", "b", "c"}, {.peers = {"typo"}});
  world_.crash(world_["c"]);
  restart("a");
  wait(15);
  EXPECT_TRUE(status("a", "typo").is_never_heard);
  EXPECT_FALSE(status("a", "c").is_never_heard);
  EXPECT_EQ(logged("a", "never been heard from"), 1);
  EXPECT_EQ(logged("b", "correct that and run CRDT.RETIRE typo"), 1);
  world_["a"].replica().retire_member("typo");
  world_.run_smoothly(100);
  world_.run_smoothly(3'600'000);
  EXPECT_EQ(logged("b", "never been heard from"), 1);
}

TEST_F(Peers, WhatTheyHoldIsOnDiskWithinASecondAndCostsNothingWhileIdle) {
  found({"a", "b"});
  set("a");
  wait(1);
  const Position end = world_["a"].disk.end();
  wait();
  EXPECT_EQ(world_["a"].disk.end(), end);
  const std::uint64_t written = number_in(world_["a"].ledger().applied(), "a");
  restart("a");
  EXPECT_EQ(world_["a"].ledger().member_state().shared, written);
}

}  // namespace
}  // namespace joinery::simulator
