// A member returns, or a long cut heals, and the journals no longer reach back far enough.

#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

class ComingBack : public ScriptedCluster, public testing::WithParamInterface<bool> {
 protected:
  ComingBack() {
    if (GetParam()) world_.broker.emplace(SIZE_MAX);
  }

  void found_with_small_journals(const std::vector<std::string>& names) {
    found(names, {.max_journal = 1000, .chunk_bytes = 200});
  }

  void write(const std::string& name, int count) {
    for (; count > 0; --count) {
      world_[name].keyspace().key(0, std::to_string(++writes_)).set(std::string(100, 'v'));
      world_[name].ledger().seal();
    }
  }

  // The hub, if there is one, keeps nothing for those who are away.
  void outlast_the_journals() {
    wait(20);
    if (world_.broker) world_.broker->lose_oldest(SIZE_MAX);
  }

  // Each member gets one turn, so that a load takes many of these.
  void tick() { world_.run_smoothly(20, /*exchanges=*/1); }

  void expect_converged() {
    wait(10);
    for (Machine& machine : world_.machines)
      EXPECT_EQ(machine.keyspace().size(0), writes_) << machine.name();
  }

  int writes_ = 0;
};

INSTANTIATE_TEST_SUITE_P(OnLinksAndOnAHub, ComingBack, testing::Bool());

TEST_P(ComingBack, AMemberTakesOneSnapshotWhileAllItsPeersWrite) {
  found_with_small_journals({"a", "b", "c", "d"});
  world_.crash(world_["d"]);
  for (const char* name : {"a", "b", "c"}) write(name, 300);
  outlast_the_journals();
  world_.start(world_["d"]);
  for (int round = 0; round < 2000; ++round) {
    for (const char* name : {"a", "b", "c"}) write(name, round % 20 == 0 ? 1 : 0);
    tick();
  }
  expect_converged();
  EXPECT_EQ(world_["d"].ledger().snapshots(), 1);
}

TEST_P(ComingBack, SomeMemberServesThroughoutTheHealingOfALongCut) {
  found_with_small_journals({"a", "b", "c"});
  for (const char* name : {"a", "b", "c"}) isolate(name);
  wait(10);
  for (const char* name : {"a", "b", "c"}) write(name, 200);
  outlast_the_journals();
  world_.blocked.clear();
  for (int round = 0; round < 5000; ++round) {
    tick();
    ASSERT_TRUE(std::ranges::any_of(world_.machines, &Machine::is_ready)) << "in round " << round;
  }
  expect_converged();
  for (Machine& machine : world_.machines) EXPECT_GE(machine.ledger().snapshots(), 1);
}

TEST_P(ComingBack, TwoMembersTakeTurnsToLoadEachOthersSnapshots) {
  found_with_small_journals({"a", "b"});
  for (const char* name : {"a", "b"}) isolate(name);
  wait(10);
  for (const char* name : {"a", "b"}) write(name, 200);
  outlast_the_journals();
  world_.blocked.clear();
  for (int round = 0; round < 3000; ++round) {
    tick();
    ASSERT_TRUE(world_["a"].is_ready() || world_["b"].is_ready()) << "in round " << round;
  }
  expect_converged();
}

TEST_P(ComingBack, AMemberIsNotCaughtUpWhileItReadsWhatItsPeerHasDeleted) {
  found_with_small_journals({"a", "b"});
  set("a");
  wait();
  world_.crash(world_["b"]);
  write("a", 300);
  erase("a");
  outlast_the_journals();
  world_.start(world_["b"]);
  for (int round = 0; round < 2000 && !world_["b"].replica().has_caught_up(); ++round) tick();
  EXPECT_TRUE(world_["b"].replica().has_caught_up());
  EXPECT_EQ(get("b"), "");
}

TEST_P(ComingBack, AMemberThatReachesNobodyIsCaughtUpAfterAFewSeconds) {
  found_with_small_journals({"a", "b"});
  isolate("b");
  restart("b");
  wait(2);
  EXPECT_FALSE(world_["b"].replica().has_caught_up());
  wait(2);
  EXPECT_TRUE(world_["b"].replica().has_caught_up());
}

TEST_P(ComingBack, AMemberWaitsForALargeBatchThatComesSlowly) {
  found_with_small_journals({"a", "b"});
  world_["a"].replica().pause(std::nullopt, true);
  set("a");
  wait(1);
  restart("b");
  for (int second = 0; second < 20; ++second) {
    replication::Link& link = world_["b"].replica().open("");
    link.note_part();
    world_["b"].replica().close(link);
    wait(1);
  }
  EXPECT_FALSE(world_["b"].replica().has_caught_up());
}

TEST_P(ComingBack, AMemberGivesUpOnAPeerThatWithholdsItsWrites) {
  found_with_small_journals({"a", "b"});
  world_["a"].replica().pause(std::nullopt, true);
  set("a");
  wait(1);
  restart("b");
  wait(8);
  EXPECT_FALSE(world_["b"].replica().has_caught_up());
  wait(4);
  EXPECT_TRUE(world_["b"].replica().has_caught_up());
  EXPECT_EQ(logged("b", "is called ready without them"), 1);
}

}  // namespace
}  // namespace joinery::simulator
