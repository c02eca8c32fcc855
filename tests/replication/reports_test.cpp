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

}  // namespace
}  // namespace joinery::replication
