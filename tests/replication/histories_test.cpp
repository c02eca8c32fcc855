// Histories that break simpler designs. tests/faults removes the guard against each, and expects
// its test to fail.

#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

using keyspace::Kind;

using Histories = ScriptedCluster;

TEST_F(Histories, NothingIsForgottenDuringACheckpoint) {
  found({"a", "b"});
  isolate("b");
  set("b");
  erase("a");
  world_["a"].advance_checkpoint();
  heal();
  finish_checkpoint("a");
  restart("a");
  EXPECT_EQ(get("a"), "");
}

TEST_F(Histories, ACheckpointHoldsNoWriteThatTheJournalLacks) {
  found({"a", "b"});
  world_["a"].advance_checkpoint();
  set("a");
  for (int step = 0; step < 5 && !world_["a"].advance_checkpoint(); ++step) continue;
  restart("a");
  heal();
  EXPECT_EQ(get("a"), get("b"));
}

TEST_F(Histories, AnAcknowledgementCountsOnlyUnderTheSameMemberList) {
  found({"a", "b", "c"});
  isolate("c");
  set("c");
  erase("a");
  wait();
  isolate("a");
  mend("b", "c");
  wait(10);
  isolate("c");
  world_["a"].replica().retire_member("c");
  wait();
  EXPECT_EQ(tombstones("a"), 1);
  heal();
  EXPECT_EQ(get("a"), "");
  EXPECT_EQ(tombstones("a"), 0);
  EXPECT_TRUE(world_["c"].is_halted());
}

TEST_F(Histories, ANewcomerWaitsUntilEveryMemberKnowsOfIt) {
  found({"a", "b"});
  isolate("b");
  world_.start(world_.add({.name = "d", .joins = true}));
  cut("b", "d");
  world_["a"].replica().add_member("d", "");
  wait(10);
  EXPECT_FALSE(world_["d"].is_ready());
  heal();
  ASSERT_TRUE(world_["d"].is_ready());
  set("d");
  wait();
  EXPECT_EQ(get("b"), "v");
}

TEST_F(Histories, AMemberRestoredFromBeforeAForgottenDeletionIsStopped) {
  found({"a", "c"});
  world_["c"].keyspace().key(0, "k").add({}, {.whole = 5});
  wait();
  const Disk backup = world_["c"].disk;
  erase("a");
  wait();
  ASSERT_EQ(tombstones("a"), 0);
  world_.crash(world_["c"]);
  world_["c"].disk = backup;
  world_.start(world_["c"]);
  world_["c"].keyspace().key(0, "k").add({}, {.whole = 1});
  heal();
  EXPECT_EQ(get("a"), "");
  EXPECT_TRUE(world_["c"].is_halted());
}

TEST_F(Histories, ASnapshotInFlightDoesNotBringADeletedKeyBack) {
  found({"a", "b", "c"});
  set("a");
  for (int number = 0; number < 2000; ++number)
    world_["a"].keyspace().key(1, std::to_string(number)).set("v");
  wait();

  // b's journal is too short for c, which begins to take a long snapshot with k in it.
  world_["b"].settings.max_journal = 300;
  restart("b");
  wait();
  isolate("c");
  for (int number = 0; number < 10; ++number) {
    world_["b"].keyspace().key(2, "j").set("v");
    wait(1);
  }
  mend("b", "c");
  wait_on_slow_links();
  mend("a", "c");
  erase("a");
  world_["a"].replica().push("c", 10'000);
  wait_on_slow_links();
  ASSERT_TRUE(world_["c"].ledger().is_staging());
  ASSERT_EQ(tombstones("a"), 0);
  EXPECT_EQ(tombstones("c"), 1);
  heal();
  EXPECT_EQ(get("c"), "");
}

TEST_F(Histories, TheClockOutlivesTheTombstonesThatRaisedIt) {
  found({"b", "c"});
  world_["c"].skew = 30'000;
  restart("c");
  wait();
  world_["c"].advance_checkpoint();  // So c keeps its tombstone.
  erase("c");
  wait();
  ASSERT_EQ(tombstones("b"), 0);
  finish_checkpoint("b");
  restart("b");
  set("b");
  heal();
  EXPECT_EQ(get("c"), "v");
}

TEST_F(Histories, ADeadlineDoesNotReturnWithTheKeysNextLife) {
  found({"a", "b"});
  keyspace::Keyspace& a = world_["a"].keyspace();
  a.key(0, "k").put({Kind::hash, "f"}, "1");
  a.key(0, "k").set_deadline(a.now() + 100);
  a.key(0, "k").remove({Kind::hash, "f"});
  a.key(0, "k").put({Kind::hash, "f"}, "2");
  wait();
  EXPECT_TRUE(world_["b"].keyspace().key(0, "k").exists());
}

TEST_F(Histories, OneMemberWritesEachExpiryAndAnotherOnceThatIsRetired) {
  found({"a", "b", "c"});
  keyspace::Keyspace& c = world_["c"].keyspace();
  const auto batches_of = [&](const char* writer) {
    return number_in(world_["c"].ledger().applied(), writer);
  };
  const std::uint64_t of_b = batches_of("b");
  c.key(0, "k").set("v", c.now() + 100);
  wait();
  EXPECT_EQ(c.statistics().lapsed, 0);
  EXPECT_EQ(batches_of("b"), of_b);

  isolate("a");
  c.key(0, "k").set("v", c.now() + 100);
  wait();
  EXPECT_EQ(c.statistics().lapsed, 1);
  world_["c"].replica().retire_member("a");
  wait();
  EXPECT_EQ(c.statistics().lapsed, 0);
  EXPECT_EQ(batches_of("b"), of_b + 1);
}

TEST_F(Histories, ManyExpiriesTravelInSmallBatches) {
  found({"a"});
  Machine& a = world_["a"];
  for (int number = 0; number < 5000; ++number)
    a.keyspace().key(0, std::to_string(number)).set("v", a.keyspace().now() + 100);
  world_.advance(200);
  for (int step = 0; step < 20; ++step) a.replica().work();
  EXPECT_EQ(a.keyspace().statistics().keys, 0);
  EXPECT_GE(number_in(a.ledger().applied(), "a"), 10);
}

TEST_F(Histories, ASlotDoesNotWrapHoweverFarItSwings) {
  found({"a", "b"});
  for (const keyspace::Int128 step : {INT64_MAX, -INT64_MAX}) {
    for (int swing = 0; swing < 5; ++swing)
      world_["a"].keyspace().key(0, "k").add({}, {.whole = step});
    wait();
    EXPECT_EQ(get("b"), step > 0 ? "46116860184273879035" : "0");
  }
}

TEST_F(Histories, AWallClockThatJumpsAYearHoldsNothingBack) {
  found({"a", "b"});
  world_["a"].skew = 31'536'000'000;
  set("a", "first");
  world_["a"].skew = 0;
  set("a", "second");
  wait();
  EXPECT_EQ(get("b"), "second");
}

TEST_F(Histories, AWriteKeepsItsDeadlineThroughADeletionThatItHadNotSeen) {
  found({"a", "b"});
  const Milliseconds deadline = world_["a"].keyspace().now() + 100'000;
  key("a").add({}, {.whole = 1});
  key("a").set_deadline(deadline);
  wait();
  isolate("b");
  erase("a");
  key("b").add({}, {.whole = 1});
  heal();
  EXPECT_EQ(key("a").deadline(), deadline);
  wait(100);
  EXPECT_EQ(world_["a"].keyspace().statistics().lapsed + tombstones("a"), 0);
  EXPECT_FALSE(key("b").exists());
}

TEST_F(Histories, AWriteKeepsItsDeadlineThoughAnotherSiteEmptiesTheKeyLater) {
  using keyspace::Kind;
  found({"a", "b"});
  const Milliseconds deadline = world_["a"].keyspace().now() + 100'000;
  for (const char* name : {"removed twice", "begun again"}) {
    key("a", name).put({Kind::set, "m"}, "");
    key("a", name).set_deadline(deadline);
    wait();
    isolate("b");
    key("b", name).put({Kind::set, "n"}, "");
    key("a", name).remove({Kind::set, "m"});
    name[0] == 'r' ? key("a", name).remove({Kind::set, "m"})
                   : key("a", name).put({Kind::set, "o"}, "");
    EXPECT_TRUE(!key("a", name).exists() || !key("a", name).deadline());
    heal();
    EXPECT_EQ(key("a", name).deadline(), deadline) << name;
  }
}

TEST_F(Histories, AWriteThatOutlivesAShorterDeadlineExpiresAtItsOwnWhileAMemberIsAway) {
  found({"a", "b", "c"});
  key("a").put({keyspace::Kind::set, "m"}, "");
  key("a").set_deadline(world_["a"].keyspace().now() + 20'000);
  wait();
  for (const char* name : {"b", "c"}) isolate(name);
  key("a").set_deadline(world_["a"].keyspace().now() + 100);
  wait(1);
  key("b").put({keyspace::Kind::set, "n"}, "");
  mend("a", "b");
  wait(10);
  EXPECT_EQ(world_["a"].keyspace().size(0), 1);
  wait(10);
  EXPECT_EQ(world_["a"].keyspace().size(0), 0);
  EXPECT_FALSE(key("a").exists());
}

}  // namespace
}  // namespace joinery::simulator
