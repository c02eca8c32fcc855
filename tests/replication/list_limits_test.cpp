// Nothing is written that cannot be read.

#include "simulator/world.hpp"

#include <gtest/gtest.h>

namespace joinery::replication {
namespace {

using wire::kMaxElements;

TEST(ListLimits, AHistoryKeepsOnlyAWritersLatestRuns) {
  History history;
  for (std::uint64_t run = 1; run <= kMaxElements + 2; ++run)
    history.add(Batch{"a", {run, run}, VersionVector()});
  const History read = read_header(header_bytes(Level::one, {.history = history})).history;
  EXPECT_EQ(read.runs.at("a").size(), kMaxElements);
  EXPECT_EQ(read.last_start("a"), kMaxElements + 2);
  EXPECT_EQ(read.fork_in({{"a", {3, 4}}}), ReplicaId("a"));
  EXPECT_EQ(read.fork_in({{"a", {2, 2}}}), std::nullopt);
}

TEST(ListLimits, ACheckpointWithMoreRunsThanThatOpensAndIsWrittenAgain) {
  constexpr std::uint64_t kRuns = kMaxElements + 100;
  // Version, clock, applied, forgotten; and one writer with so many runs.
  std::string header = wire::bytes_of(1, 0, VersionVector{{"a", {kRuns, kRuns}}}, VersionVector(),
                                      1, ReplicaId("a"), kRuns);
  for (std::uint64_t run = 1; run <= kRuns; ++run) wire::put(header, replication::Run{run, run});
  wire::put(header, MemberState{.generation = 1});

  keyspace::Keyspace keys("a");
  simulator::Disk disk;
  Ledger ledger(keys, disk, "a", 0);
  ledger.restore(header);
  EXPECT_EQ(read_header(ledger.begin_checkpoint()).history.last_start("a"), kRuns);
}

TEST(ListLimitsDeathTest, ANodeStopsRatherThanWriteALongerList) {
  EXPECT_DEATH(wire::bytes_of(std::vector<int>(kMaxElements + 1)), "too long to read");
}

TEST(ListLimits, ARosterThatWouldPassTheLimitIsRefused) {
  Roster roster;
  for (std::size_t number = 0; number <= kMaxWriters; ++number)
    roster.members[std::to_string(number)];
  EXPECT_THROW(read_message(message_bytes(roster)), DecodeError);
}

}  // namespace
}  // namespace joinery::replication
