#include "sharding/simulated_shards.hpp"

#include <gtest/gtest.h>

#include <condition_variable>
#include <thread>

namespace joinery::sharding {
namespace {

using Fault = SimulatedShards::Fault;
using Mishap = SimulatedShards::Mishap;

void reshard_to(SimulatedShards& shards, const ShardMap& map) {
  Resharding(shards, map, shards.steps).run([](const auto&) {});
}

struct Story {
  std::uint64_t seed = 0;
  std::size_t step = 0;
  Mishap mishap = Mishap::killed_before;
  Fault fault = Fault::none;
  bool has_met_mishap = false;

  // s1's slots go to a new shard, and in some stories the second run takes them back instead.
  std::string tell() {
    SimulatedShards shards(seed);
    shards.fault = fault;
    shards.mishap = {step, mishap};
    ShardMap wanted = SimulatedShards::map_of({"s3", "s2", "s1"});
    try {
      reshard_to(shards, wanted);
    } catch (const SimulatedShards::Killed&) {  // NOLINT(*-empty-catch)
    } catch (const ShardError&) {               // NOLINT(*-empty-catch)
    }
    has_met_mishap = shards.steps > step;
    shards.mishap.reset();
    if (mishap >= Mishap::crash_before) shards.recover();
    if (seed % 2 == 0) reshard_to(shards, SimulatedShards::map_of({"s1", "s2", "s3"}));
    if (seed % 4 == 0) wanted = SimulatedShards::map_of({"s2", "s1", "s3"});
    reshard_to(shards, wanted);
    return shards.audit(wanted);
  }
};

// RESHARDING_ROUNDS runs it with more seeds.
TEST(Resharding, LosesNothingAfterAKillOrACrashAtAnyStep) {
  const char* given = std::getenv("RESHARDING_ROUNDS");
  std::uint64_t seed = 0;
  for (int round = given == nullptr ? 1 : std::stoi(given); round > 0; --round) {
    for (const Mishap mishap :
         {Mishap::killed_before, Mishap::killed_after, Mishap::crash_before, Mishap::crash_after}) {
      Story story{.mishap = mishap, .has_met_mishap = true};
      for (; story.has_met_mishap; ++story.step) {
        story.seed = ++seed;
        ASSERT_EQ(story.tell(), "") << "seed " << seed << ", step " << story.step;
      }
      EXPECT_GT(story.step, 60);
    }
  }
}

TEST(Resharding, TheAuditNoticesAStepThatIsLeftOut) {
  for (const Fault fault : {Fault::settling, Fault::freezing_every_site, Fault::erasing}) {
    bool is_found = false;
    for (std::uint64_t seed = 1; seed < 1000 && !is_found; ++seed) {
      try {
        is_found = !Story{seed, 25 + (seed % 40), Mishap::killed_after, fault}.tell().empty();
      } catch (const ShardError&) {  // NOLINT(*-empty-catch): a refusal loses nothing
      }
    }
    EXPECT_TRUE(is_found) << static_cast<int>(fault);
  }
}

// Each run has a thread, and only one of them goes at a time.
void run_two_at_once(SimulatedShards& shards, const ShardMap& map, std::uint64_t seed) {
  std::mutex mutex;
  std::condition_variable_any has_changed;
  keyspace::Random random(seed);
  std::set<int> running{0, 1};
  int turn = 0;
  const auto await_turn = [&](int own) {
    has_changed.notify_all();
    has_changed.wait(mutex, [&] { return turn == own || running.size() == 1; });
    turn = own;
  };
  shards.between_steps = [&] { await_turn(std::exchange(turn, static_cast<int>(random() % 2))); };
  const auto run = [&](int own) {
    const std::lock_guard lock(mutex);
    await_turn(own);
    try {
      Resharding(shards, map, static_cast<std::uint64_t>(own)).run([](const auto&) {});
    } catch (const ShardError&) {  // NOLINT(*-empty-catch): one has to lose
    }
    running.erase(own);
    has_changed.notify_all();
  };
  std::thread other(run, 1);
  run(0);
  other.join();
  shards.between_steps = nullptr;
}

TEST(Resharding, TwoRunsOfOneFileLoseNothingHoweverTheirStepsInterleave) {
  const ShardMap wanted = SimulatedShards::map_of({"s3", "s2", "s1"});
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    SimulatedShards shards(seed);
    run_two_at_once(shards, wanted, seed);
    reshard_to(shards, wanted);
    ASSERT_EQ(shards.audit(wanted), "") << "seed " << seed;
  }
}

TEST(Resharding, ARunThatAnotherHasOvertakenChangesNothing) {
  SimulatedShards shards(1);
  Resharding late(shards, SimulatedShards::map_of({"s2", "s1"}), 999);
  const ShardMap wanted = SimulatedShards::map_of({"s3", "s2", "s1"});
  reshard_to(shards, wanted);
  EXPECT_THROW(late.run([](const auto&) {}), ShardError);
  EXPECT_EQ(shards.audit(wanted), "");
}

}  // namespace
}  // namespace joinery::sharding
