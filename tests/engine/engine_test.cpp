// The engine's decisions, on the simulator's disk and clock.

#include "simulator/world.hpp"

#include <gtest/gtest.h>

namespace joinery::simulator {
namespace {

using engine::Access;

class Engines : public testing::Test {
 protected:
  Machine& add(const std::string& name, std::vector<std::string> peers,
               engine::Settings settings = {}, Milliseconds skew = 0) {
    Machine& machine = world_.add({.name = name, .peers = std::move(peers)});
    machine.engine_settings = std::move(settings);
    machine.skew = skew;
    world_.start(machine);
    return machine;
  }

  void wait(int seconds) {
    for (int round = 0; round < seconds * 10; ++round) world_.run_smoothly(100);
  }

  static std::string refusal(Machine& machine, Access access) {
    const std::string error = machine.engine().refusal(access).value_or("");
    return error.substr(0, error.find(' '));
  }

  World world_;
};

TEST_F(Engines, AnExpiredKeyStaysAwayWhenTheClockStepsBack) {
  Machine& a = add("a", {"a", "b"});
  a.keyspace().key(0, "t").set("x", a.keyspace().now() + 500);
  wait(2);
  const Milliseconds before = a.keyspace().now();
  a.skew = -5000;
  wait(1);
  EXPECT_FALSE(a.keyspace().key(0, "t").exists());
  EXPECT_EQ(a.keyspace().now(), before + 900);
  wait(59);
  EXPECT_EQ(a.keyspace().now(), before + 55'000);  // The wall clock has caught up.
}

TEST_F(Engines, AStepAheadIsFollowedOnlyIfThePeersClocksAgree) {
  constexpr Milliseconds kHour = 3'600'000;
  const std::vector<std::string> names{"a", "b", "c"};
  Machine& a = add("a", names, {}, -kHour);
  Machine& b = add("b", names);
  Machine& c = add("c", names);
  wait(3);
  a.skew = 0;
  b.skew = kHour;
  wait(3);
  EXPECT_EQ(a.keyspace().now(), c.keyspace().now());
  EXPECT_LT(b.keyspace().now() - c.keyspace().now(), 100);
}

TEST_F(Engines, AWriteAtTheMemoryLimitWaitsWhileExpiredKeysArePagedOut) {
  Machine& a = add("a", {"a", "b"}, {.max_memory = 50'000, .slice = 10});
  for (int number = 0; number < 2000; ++number)
    a.keyspace().key(0, std::to_string(number)).set("v", a.keyspace().now() + 100);
  EXPECT_EQ(refusal(a, Access::grow), "OOM");
  EXPECT_EQ(refusal(a, Access::write), "");
  world_.advance(200);
  EXPECT_EQ(refusal(a, Access::grow), "");
  EXPECT_TRUE(a.engine().is_congested());
  EXPECT_LE(a.keyspace().statistics().paged_expired.pages, 10);
  while (a.engine().is_congested()) world_.turn(a);
  EXPECT_LE(a.keyspace().footprint().all, 50'000);
  EXPECT_EQ(a.keyspace().statistics().lapsed, 2000);
  EXPECT_EQ(a.keyspace().statistics().tombstones, 0);
}

TEST_F(Engines, AFailedDiskTakesBackWhatItHadNotSyncedAndIsTriedAgain) {
  Machine& a = add("a", {});
  a.keyspace().key(0, "kept").set("v");
  wait(1);
  a.keyspace().key(0, "lost").set("v");
  world_.turn(a);
  world_.fail_disk(a);
  EXPECT_TRUE(a.keyspace().key(0, "kept").exists());
  EXPECT_FALSE(a.keyspace().key(0, "lost").exists());
  EXPECT_EQ(refusal(a, Access::read), "");
  EXPECT_EQ(refusal(a, Access::write), "MISCONF");
  wait(1);
  EXPECT_EQ(refusal(a, Access::write), "");
}

TEST_F(Engines, OverwritesLeadToACheckpoint) {
  Machine& a = add("a", {}, {.checkpoint_slack = {10'000, 10'000}});
  a.disk.allow_chunks(SIZE_MAX);
  for (int round = 0; round < 100; ++round) {
    a.keyspace().key(0, "k").set(std::string(1000, 'v'));
    world_.run_smoothly(100);
  }
  EXPECT_GE(a.engine().checkpoints().count(), 3);
  EXPECT_LE(a.engine().checkpoints().count(), 10);
  EXPECT_LT(a.engine().checkpoints().journal_bytes(), 20'000);
}

TEST(WallClock, FollowsNoStepByItself) {
  constexpr engine::Nanoseconds kMillisecond = 1'000'000;
  constexpr engine::Nanoseconds kSecond = 1000 * kMillisecond;
  engine::WallClock clock;
  EXPECT_EQ(clock.follow(100 * kSecond, 0), 100 * kSecond);
  EXPECT_EQ(clock.follow(50 * kSecond, kSecond), (100 * kSecond) + (900 * kMillisecond));
  EXPECT_EQ(clock.follow(102 * kSecond, 2 * kSecond), 102 * kSecond);
  EXPECT_EQ(clock.follow(31'536'000 * kSecond, 3 * kSecond), (103 * kSecond) + (3 * kMillisecond));
}

}  // namespace
}  // namespace joinery::simulator
