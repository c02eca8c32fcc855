// Evictions replicate, and members agree on what is cold.

#include "scripted_cluster.hpp"

namespace joinery::simulator {
namespace {

using keyspace::Kind;

class Eviction : public ScriptedCluster {
 protected:
  static constexpr std::size_t kLimit = 100'000;

  Eviction() { engine_settings_.max_memory = kLimit; }

  void found_with(std::string_view policy, const std::vector<std::string>& names = {"a", "b"},
                  const replication::Settings& settings = {}) {
    engine_settings_.eviction =
        *std::ranges::find(keyspace::kEvictionPolicies, policy, &keyspace::EvictionPolicy::name);
    found(names, settings);
  }

  void add(const std::string& name, int count, std::optional<Milliseconds> deadline = {}) {
    for (; count > 0; --count) {
      world_[name].keyspace().key(0, std::to_string(++added_)).set(std::string(100, 'v'), deadline);
      world_[name].engine().after_write();
    }
  }

  // Returns how many of the hot keys are there.
  int read_hot_keys(const std::string& name, int first = 1) {
    keyspace::Keyspace& keys = world_[name].keyspace();
    int hits = 0;
    for (int number = first; number < first + 50; ++number) {
      const std::string key_name = std::to_string(number);
      const keyspace::Key hot = keys.key(0, key_name);
      keys.note_read(0, hot, /*is_use=*/true);
      hits += hot.exists() ? 1 : 0;
    }
    return hits;
  }

  // Ten times the limit.
  int hot_keys_left_after_churn(const std::string& writer, const std::string& reader) {
    add(writer, 50);
    for (int round = 0; round < 200; ++round) {
      world_.run_smoothly(20);
      read_hot_keys(reader);
      world_.run_smoothly(20);
      add(writer, 35);
    }
    return read_hot_keys(reader);
  }

  int added_ = 0;
};

TEST_F(Eviction, ACountThatSurvivesKeepsItsDeadline) {
  found_with("allkeys-lru");
  const Milliseconds deadline = world_["a"].keyspace().now() + 100'000;
  key("a", "set").set("0", deadline);
  key("a", "counted").add({}, {.whole = 1});
  key("a", "counted").set_deadline(deadline);
  wait();
  isolate("b");
  for (const char* each : {"set", "counted"}) {
    key("b", each).add({}, {.whole = 1});
    key("a", each).evict();
    EXPECT_FALSE(key("a", each).exists());
  }
  heal();
  for (const char* name : {"a", "b"}) {
    for (const char* each : {"set", "counted"}) {
      EXPECT_EQ(key(name, each).text().view(), "1");
      EXPECT_EQ(key(name, each).deadline(), deadline);
    }
  }
}

TEST_F(Eviction, AWriteThatTheEvictorHadNotSeenSurvivesThoughItCameFirst) {
  found_with("allkeys-lru");
  set("a", "old");
  key("a", "h").put({Kind::hash, "f"}, "old");
  wait();
  isolate("b");
  set("b", "new");
  key("b", "h").put({Kind::hash, "g"}, "new");
  key("a").evict();
  key("a", "h").evict();
  heal();
  EXPECT_EQ(get("a"), "new");
  EXPECT_EQ(key("a", "h").elements(Kind::hash).size(), 1);
}

TEST_F(Eviction, AKeyThatIsHotAtAnotherSiteStays) {
  found_with("allkeys-lru");
  EXPECT_EQ(hot_keys_left_after_churn("a", "b"), 50);
}

TEST_F(Eviction, AKeyThatIsOftenReadBeyondARelayStays) {
  cut("a", "c");
  found_with("allkeys-lfu", {"a", "b", "c"});
  EXPECT_EQ(hot_keys_left_after_churn("a", "c"), 50);
}

TEST_F(Eviction, AKeyThatIsHotBeyondTheHubStays) {
  world_.broker.emplace(SIZE_MAX);
  found_with("allkeys-lru");
  EXPECT_EQ(hot_keys_left_after_churn("a", "b"), 50);
}

// The policy, and whether the sides need snapshots of each other.
class Healing : public Eviction,
                public testing::WithParamInterface<std::tuple<std::string, bool>> {};

INSTANTIATE_TEST_SUITE_P(UnderEachOrder, Healing,
                         testing::Combine(testing::Values("allkeys-lru", "allkeys-lfu",
                                                          "allkeys-random"),
                                          testing::Bool()));

TEST_P(Healing, APartitionNeitherFillsTheMemoryNorEmptiesTheCache) {
  const auto& [policy, needs_snapshots] = GetParam();
  found_with(policy, {"a", "b"}, {.max_journal = needs_snapshots ? 1000 : UINT32_MAX});
  add("a", 50);
  wait(1);
  isolate("b");
  for (int round = 0; round < 100; ++round) {
    for (const char* name : {"a", "b"}) {
      read_hot_keys(name);
      add(name, 30);
      ASSERT_FALSE(world_[name].engine().refusal(engine::Access::grow));
    }
    world_.run_smoothly(150);
  }
  world_.blocked.clear();
  for (int round = 0; round < 20'000 && tombstones("a") + tombstones("b") > 0; ++round)
    world_.run_smoothly(10);
  for (const char* name : {"a", "b"}) {
    EXPECT_EQ(world_[name].ledger().snapshots() > 0, needs_snapshots);
    EXPECT_LE(world_[name].keyspace().footprint().all, kLimit);
    EXPECT_GE(world_[name].keyspace().footprint().live, kLimit * 6 / 10);
    EXPECT_GE(read_hot_keys(name), policy == "allkeys-random" ? 0 : 30);
  }
}

TEST_F(Eviction, HotKeysOfEachSideOutliveAHealedCut) {
  engine_settings_.max_memory = 10 * kLimit;
  found_with("allkeys-lru");
  add("a", 100);
  add("b", 4200);
  wait(1);
  isolate("b");
  for (int round = 0; round < 40; ++round) {
    read_hot_keys("a");
    read_hot_keys("b", 51);
    for (const char* name : {"a", "b"}) add(name, 50);
    world_.run_smoothly(150);
  }
  for (Machine& machine : world_.machines)
    machine.disk.has_late_reads = false;  // No gap in the backlog.
  heal();
  EXPECT_GT(world_["a"].keyspace().counts().evicted, 500);
  EXPECT_GE(read_hot_keys("a") + read_hot_keys("b", 51), 90);
}

TEST_F(Eviction, AVolatilePolicyTakesOnlyKeysWithDeadlinesAndThenRefuses) {
  found_with("volatile-ttl", {"a"});
  const Milliseconds now = world_["a"].keyspace().now();
  add("a", 100, now + 200'000);
  add("a", 100, now + 100'000);
  while (key("a", "200").exists()) add("a", 1);
  EXPECT_TRUE(key("a", "100").exists());
  add("a", 300);
  wait(1);
  EXPECT_EQ(world_["a"].keyspace().counts().evicted, 200);
  EXPECT_NE(world_["a"].engine().refusal(engine::Access::grow).value().find("none has a deadline"),
            std::string::npos);
}

}  // namespace
}  // namespace joinery::simulator
