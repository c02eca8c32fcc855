#include "simulator/world.hpp"

#include <gtest/gtest.h>

namespace joinery::replication {
namespace {

// Which of b's runs a member goes by, after it has heard a later one that starts at an earlier
// batch.
RunId run_after_rollback(bool is_joining) {
  simulator::World world;
  simulator::Machine& machine = world.add({.name = "a", .joins = true});
  world.start(machine);
  machine.ledger().amend(
      {.generation = 1, .is_joining = is_joining, .roster = {{{"a", {}}, {"b", {}}}}});
  Reports reports(machine.ledger());
  reports.take({.writer = "b", .ack = Ack{.run = 1, .start = 9}}, 0, 0);
  reports.take({.writer = "b", .ack = Ack{.run = 2, .start = 3}}, 0, 0);
  return reports.ack_of("b")->run;
}

TEST(Reports, AMemberWaitsForTheBatchesOfARunThatWasRolledBack) {
  EXPECT_EQ(run_after_rollback(/*is_joining=*/false), 1);
}

TEST(Reports, ANewcomerDoesNotSinceItGetsNoBatches) {
  EXPECT_EQ(run_after_rollback(/*is_joining=*/true), 2);
}

// Else a node would wait, before it loads those batches, for a report that it cannot take.
TEST(Reports, SaysWhichBatchesTheReportsOfARunThatWasRolledBackWaitFor) {
  simulator::World world;
  simulator::Machine& machine = world.add({.name = "a", .peers = {"b"}});
  world.start(machine);
  Reports reports(machine.ledger());
  const VersionVector of_second_run{{"b", {.number = 4, .run = 2}}};
  reports.take({.writer = "b", .ack = Ack{.run = 1, .start = 9}}, 0, 0);
  EXPECT_FALSE(reports.awaits_batches_in(of_second_run, "b"));
  reports.take({.writer = "b", .ack = Ack{.run = 2, .start = 3}}, 0, 0);
  EXPECT_TRUE(reports.awaits_batches_in(of_second_run, "b"));
  EXPECT_FALSE(reports.awaits_batches_in({{"b", {.number = 9, .run = 1}}}, "b"));
}

TEST(Reports, ADeadMembersLastReportsOnTwoLinksAreNoSignOfLife) {
  simulator::World world;
  simulator::Machine& machine = world.add({.name = "a", .peers = {"c"}});
  world.start(machine);
  Reports reports(machine.ledger());
  const auto relay = [&](std::uint64_t serial, Milliseconds written, Milliseconds came) {
    reports.take_relayed({"c", serial, written, Ack{.run = 1}}, came, came);
    return reports.all().at("c").sign_of_life.has_value();
  };
  EXPECT_FALSE(relay(1, 1000, 60'000));
  EXPECT_FALSE(relay(2, 1800, 60'000));
  EXPECT_FALSE(relay(3, 30'000, 60'000));  // This link broke later.

  EXPECT_FALSE(relay(4, 70'000, 70'000));
  EXPECT_TRUE(relay(5, 72'000, 72'000));
}

}  // namespace
}  // namespace joinery::replication
