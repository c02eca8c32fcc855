// What the journal keeps for a peer, when `max_journal` is small.

#include "keyspace/digest.hpp"
#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

class CatchingUp : public ScriptedCluster {
 protected:
  static constexpr int kKeys = 300;
  static constexpr std::size_t kValue = 1000;  // As is a chunk.

  void found_pair() { found({"a", "b"}, {.max_journal = 5000, .chunk_bytes = kValue}); }

  void overwrite(int count) {
    for (; count > 0; --count) {
      world_["a"]
          .keyspace()
          .key(0, std::to_string(++writes_ % kKeys))
          .set(std::string(kValue, 'v'));
      world_["a"].ledger().seal();
    }
  }

  void fill_while_b_is_away() {
    world_.crash(world_["b"]);
    overwrite(kKeys);
    wait(6);
    world_.start(world_["b"]);
  }

  // The link carries six messages in it, of which one is a report. b loads about as many chunks.
  void slow_second(int writes) {
    overwrite(writes);
    world_["a"].sync();
    for (int turn = 0; turn < 7; ++turn) {
      world_.turn(world_["a"]);
      world_.turn(world_["b"]);
    }
    world_.run_smoothly(1000, /*exchanges=*/1);
  }

  std::uint64_t snapshots_at_b() { return world_["b"].ledger().snapshots(); }

  int writes_ = 0;
};

TEST_F(CatchingUp, OneSnapshotIsEnoughIfTheLinkIsFasterThanTheWrites) {
  found_pair();
  fill_while_b_is_away();
  for (int second = 0; second < 1500 && (second < 10 || status("a", "b").lag_batches > 10);
       ++second)
    slow_second(/*writes=*/4);
  EXPECT_LE(status("a", "b").lag_batches, 10);
  EXPECT_EQ(logged("a", "sending b a snapshot"), 1);
  EXPECT_EQ(logged("a", "cannot catch up"), 0);
  wait();
  EXPECT_EQ(digest(world_["b"].keyspace()), digest(world_["a"].keyspace()));
  EXPECT_EQ(world_["a"].ledger().index().bytes(), 0);
}

// As when two members dial each other at once, and both links are up for a moment.
TEST_F(CatchingUp, WhatWasAcknowledgedOnAnotherLinkNeedsNoSnapshot) {
  found_pair();
  replication::Link& at_a = world_["a"].replica().open("b");
  replication::Link& at_b = world_["b"].replica().open("");
  at_b.receive(at_a.next_message().value_or(""));
  std::vector<std::string> delayed;
  while (auto message = at_b.next_message()) delayed.push_back(*message);
  world_["b"].replica().close(at_b);

  set("a");
  wait(2);
  ASSERT_EQ(world_["a"].ledger().index().bytes(), 0);

  for (const std::string& message : delayed) at_a.receive(message);
  ASSERT_TRUE(at_a.is_up());
  while (const auto message = at_a.next_message())
    EXPECT_FALSE(std::holds_alternative<replication::Offer>(replication::read_message(*message)));
}

TEST_F(CatchingUp, TheOperatorIsToldIfTheWritesAreFasterAndTheJournalStaysBounded) {
  found_pair();
  fill_while_b_is_away();
  for (int second = 0; second < 100; ++second) {
    slow_second(/*writes=*/20);
    ASSERT_LT(world_["a"].ledger().index().bytes(), 4 * kValue * kKeys);
  }
  EXPECT_EQ(logged("a", "b cannot catch up"), 1);
  EXPECT_NE(status("a", "b").problem.find("cannot catch up"), std::string::npos);
  wait(90);
  EXPECT_EQ(status("a", "b").problem, "");
  EXPECT_EQ(digest(world_["b"].keyspace()), digest(world_["a"].keyspace()));
}

TEST_F(CatchingUp, ABatchLargerThanTheJournalReachesAPresentPeerAsABatch) {
  found_pair();
  world_["a"].keyspace().key(0, "gone").set(std::string(100'000, 'v'));
  world_["a"].ledger().seal();
  world_["a"].keyspace().key(0, "gone").erase();
  world_.advance(50);
  set("a");
  wait();
  EXPECT_EQ(get("b"), "v");
  EXPECT_EQ(snapshots_at_b(), 0);
}

TEST_F(CatchingUp, ABatchLargerThanTheJournalReachesTheHubForAPeerThatIsAway) {
  world_.broker.emplace(SIZE_MAX);
  found_pair();
  world_.crash(world_["b"]);
  wait(10);
  world_.advance(50);
  set("a", std::string(100'000, 'v'));
  wait();
  EXPECT_EQ(world_["a"].ledger().index().bytes(), 0);
  world_.crash(world_["a"]);
  world_.start(world_["b"]);
  wait();
  EXPECT_EQ(get("b").size(), 100'000);
}

TEST_F(CatchingUp, APresentPeerMayFallBehindByTheSizeOfTheData) {
  found_pair();
  overwrite(kKeys);
  wait();
  overwrite(kKeys / 2);
  for (int second = 0; second < kKeys / 4; ++second) slow_second(/*writes=*/0);
  EXPECT_EQ(status("a", "b").lag_batches, 0);
  EXPECT_EQ(snapshots_at_b(), 0);
}

TEST_F(CatchingUp, APausedPeerKeepsNoMoreThanOneThatIsAway) {
  found_pair();
  world_["a"].replica().pause("b", true);
  overwrite(kKeys);
  wait(1);
  EXPECT_LE(world_["a"].ledger().index().bytes(), 5000);
  EXPECT_EQ(logged("a", "cannot catch up"), 0);
}

TEST_F(CatchingUp, AbandonedChunksLeaveTheDiskBeforeTheNextSnapshotBegins) {
  // c never comes, so b would keep its own first batch, and with it all the journal after that.
  found({"a", "b"}, {.peers = {"c"}, .max_journal = 5000, .chunk_bytes = kValue});
  fill_while_b_is_away();
  Machine& b = world_["b"];
  for (int second = 0; second < 20; ++second) slow_second(/*writes=*/0);
  ASSERT_TRUE(b.ledger().is_staging());
  ASSERT_FALSE(b.engine().checkpoints().is_running());
  const Position past_chunks = b.disk.end();
  for (Connection& connection : world_.connections) World::reset(connection);
  world_.run_smoothly(1);
  wait(1);

  ASSERT_TRUE(b.engine().checkpoints().is_running());
  finish_checkpoint("b");
  EXPECT_FALSE(b.replica().wants_checkpoint());
  EXPECT_GE(b.replica().oldest_needed(), past_chunks);
  wait(30);
  EXPECT_EQ(b.keyspace().statistics().keys, kKeys);
}

TEST_F(CatchingUp, ChunksThatACrashHasAbandonedAskForACheckpointToo) {
  found_pair();
  fill_while_b_is_away();
  for (int second = 0; second < 20; ++second) slow_second(/*writes=*/0);
  restart("b");
  EXPECT_TRUE(world_["b"].replica().wants_checkpoint());
}

}  // namespace
}  // namespace joinery::simulator
