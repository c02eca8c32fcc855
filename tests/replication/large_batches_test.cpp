// A peer's large batch is read and merged in slices, on links and through a hub.

#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

class LargeBatches : public ScriptedCluster, public testing::WithParamInterface<bool> {
 protected:
  static constexpr int kKeys = 200;

  void SetUp() override {
    engine_settings_.slice = 2;
    if (GetParam()) world_.broker.emplace(SIZE_MAX);
    found({"a", "b", "c"}, {.max_journal = 100'000, .chunk_bytes = 100, .slice_bytes = 500});
  }

  void write_large_batch(const std::string& name) {
    for (int number = 0; number < kKeys; ++number)
      world_[name].keyspace().key(1, name + std::to_string(number)).set("v");
    world_[name].ledger().seal();
  }

  void one_turn() { world_.run_smoothly(1, /*exchanges=*/1); }

  void turn_until(const std::function<bool()>& is_done) {
    for (int turns = 0; !is_done(); ++turns) {
      ASSERT_LT(turns, 10'000);
      one_turn();
    }
  }

  keyspace::Keyspace& keys() { return world_["b"].keyspace(); }
  std::size_t merged() { return keys().statistics(1).keys; }
  bool b_holds_all_of(const std::string& name) {
    return number_in(world_["b"].ledger().applied(), name) ==
           number_in(world_[name].ledger().applied(), name);
  }
};

TEST_P(LargeBatches, AreNotAcknowledgedWhileTheyAreRead) {
  write_large_batch("a");
  turn_until([&] { return world_["b"].replica().has_arrivals(); });
  int turns = 0;
  for (; world_["b"].replica().has_arrivals(); one_turn(), ++turns) {
    ASSERT_FALSE(b_holds_all_of("a"));
    ASSERT_EQ(status("a", "b").lag_batches, 1);
    ASSERT_EQ(merged(), 0);
  }
  EXPECT_GT(turns, 10);
}

TEST_P(LargeBatches, HoldTheirKeysUntilAllAreMergedWhileOthersAreWritten) {
  write_large_batch("a");
  turn_until([&] { return b_holds_all_of("a"); });
  for (; merged() < kKeys; one_turn()) {
    ASSERT_TRUE(keys().is_held(1, "a0") && keys().is_held(1, "a199"));
    const std::size_t before = merged();
    keys().key(0, "k").set("at b");
    ASSERT_EQ(merged(), before);
  }
  wait();
  EXPECT_EQ(get("a"), "at b");
}

// The keyspace would finish the merge at once for either of these.
TEST_P(LargeBatches, AreNotHurriedByOtherBatchesOrABackup) {
  write_large_batch("a");
  write_large_batch("c");
  turn_until([&] { return keys().is_merging(); });
  replication::Replica& b = world_["b"].replica();
  const std::uint64_t backup = b.begin_backup();
  for (std::size_t before = merged(); before < std::size_t{2} * kKeys; before = merged()) {
    if (before < kKeys / 2) {
      std::ignore = b.backup(backup)->next_entry();
      world_["c"].keyspace().key(0, "k").set("at c");
    } else {
      b.end_backup();
    }
    one_turn();
    ASSERT_LE(merged(), before + 4);
  }
  wait();
  EXPECT_EQ(get("b"), "at c");
}

TEST_P(LargeBatches, AreMergedBeforeATombstoneThatBeatsThemIsForgotten) {
  world_.crash(world_["c"]);
  world_["a"].replica().pause("b", true);
  write_large_batch("a");
  world_.advance(5);
  keys().key(1, "a199").erase();
  wait();
  world_["a"].replica().pause("b", false);
  turn_until([&] { return keys().is_merging(); });
  world_["b"].replica().retire_member("c");  // Only c has held up the forgetting.
  for (std::size_t before = merged(); keys().is_merging(); before = merged()) {
    ASSERT_EQ(tombstones("b"), 1);
    world_.run_smoothly(20, /*exchanges=*/1);
    ASSERT_LE(merged(), before + 2);
  }
  wait();
  EXPECT_EQ(tombstones("b"), 0);
  EXPECT_EQ(merged(), kKeys - 1);
}

TEST_P(LargeBatches, AreWholeAfterACrashInTheMiddle) {
  write_large_batch("a");
  turn_until([&] { return merged() > kKeys / 2; });
  ASSERT_TRUE(keys().is_merging());
  restart("b");
  EXPECT_EQ(merged(), kKeys);
}

TEST_P(LargeBatches, AreDroppedIfTheirSenderIsRetiredWhileTheyAreRead) {
  world_["a"].replica().pause("c", true);
  write_large_batch("a");
  turn_until([&] { return world_["b"].replica().has_arrivals(); });
  world_["b"].replica().retire_member("a");
  wait();
  EXPECT_EQ(merged(), 0);
  EXPECT_FALSE(world_["b"].replica().has_arrivals());
}

TEST_P(LargeBatches, AreLoadedInSlicesFromASnapshotToo) {
  world_["c"].replica().pause(std::nullopt, true);
  world_.crash(world_["b"]);
  wait(10);
  for (int number = 0; number < 200; ++number)
    world_["a"].keyspace().key(0, std::to_string(number)).set(std::string(1000, 'v'));
  world_["a"].replica().pause(std::nullopt, true);
  wait();
  world_.start(world_["b"]);
  world_["a"].replica().pause(std::nullopt, false);
  turn_until([&] { return world_["b"].ledger().is_staging(); });

  turn_until([&] { return logged("b", "receiving a snapshot") > 0; });
  write_large_batch("a");
  turn_until([&] { return world_["b"].ledger().is_loading(); });
  bool has_merged_in_slices = false;
  for (; world_["b"].ledger().is_loading() || keys().is_merging(); one_turn())
    has_merged_in_slices |=
        keys().is_merging() && keys().is_held(1, "a0") && keys().is_held(1, "a199");
  EXPECT_TRUE(has_merged_in_slices);
  EXPECT_EQ(merged(), kKeys);
}

INSTANTIATE_TEST_SUITE_P(, LargeBatches, testing::Bool(),
                         [](const auto& each) { return each.param ? "Hub" : "Links"; });

using EarlyBatches = ScriptedCluster;

TEST_F(EarlyBatches, AreAppliedASliceAtATimeOnceTheGapIsRepaired) {
  world_.broker.emplace(SIZE_MAX);
  found({"a", "b"}, {.slice_bytes = 5000});
  Machine& a = world_["a"];
  const auto publish = [&](int number) {
    a.keyspace().key(0, std::to_string(number)).set("v");
    world_.turn(a);
    a.sync();
    world_.turn(a);
    world_.broker->upload(a);
  };
  publish(0);
  world_.broker->lose(world_.broker->size() - 1);
  for (int number = 1; number < 300; ++number) publish(number);

  const auto keys_at_b = [&] { return world_["b"].keyspace().statistics().keys; };
  for (int turns = 0; keys_at_b() < 300; ++turns) {
    ASSERT_LT(turns, 5000);
    const std::size_t before = keys_at_b();
    world_.run_smoothly(10, /*exchanges=*/1);
    ASSERT_LE(keys_at_b(), before + 25);
  }
}

}  // namespace
}  // namespace joinery::simulator
