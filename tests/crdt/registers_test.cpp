#include <joinery/epoch.hpp>
#include <joinery/lww_map.hpp>
#include <joinery/mv_register.hpp>

#include <gmock/gmock.h>

#include <limits>
#include <string>

namespace joinery {
namespace {

using testing::ElementsAre;
using Register = LwwRegister<std::string>;

const Stamp kLastStamp{.time = std::numeric_limits<std::uint64_t>::max(), .writer = "z"};

// The register's fault cannot be written: nothing that holds a stamp merges without a clock.
static_assert(Stamped<Register> && !Unstamped<Register>);
static_assert(Stamped<Epoch<Register>> && !Unstamped<Epoch<Register>>);
static_assert(Stamped<LwwMap<int, int>> && !Unstamped<LwwMap<int, int>>);

TEST(LamportClock, AnOldStampDoesNotTurnItBack) {
  LamportClock clock("a");
  clock.observe({.time = 7, .writer = "b"});
  clock.observe({.time = 2, .writer = "c"});
  EXPECT_EQ(clock.tick(), (Stamp{.time = 8, .writer = "a"}));
}

TEST(LamportClock, FollowsItsTimeSourceForwardsOnly) {
  std::uint64_t now = 100;
  LamportClock clock("a", [&] { return now; });
  EXPECT_EQ(clock.tick().time, 100);
  EXPECT_EQ(clock.tick().time, 101);
  now = 5;
  EXPECT_EQ(clock.tick().time, 102);
  now = 500;
  EXPECT_EQ(clock.tick().time, 500);
}

TEST(LwwRegister, AWriteBeatsTheValueThatItsReplicaHadRead) {
  LamportClock clock_a("a");
  LamportClock clock_b("b");
  Register a;
  Register b;
  b.set(clock_b, "first");
  b.set(clock_b, "second");
  a.merge(b, clock_a);
  EXPECT_EQ(clock_a.time(), 2);
  EXPECT_TRUE(b.merge(a.set(clock_a, "reply"), clock_b));
  EXPECT_EQ(b.value(), "reply");
}

TEST(LwwRegister, EqualTimesGoToTheLargerName) {
  LamportClock clock_a("node-10");
  LamportClock clock_b("node-9");
  Register a;
  Register b;
  a.set(clock_a, "ten");
  a.merge(b.set(clock_b, "nine"), clock_a);
  EXPECT_EQ(a.value(), "nine");
}

TEST(LwwRegister, OnEqualStampsAbsenceWins) {
  LamportClock clock("a");
  LamportClock twin("a");
  Register written = Register().set(clock, "x");
  Register cleared = Register().clear(twin);
  EXPECT_FALSE(cleared.merge(written, clock));
  EXPECT_TRUE(written.merge(cleared, clock));
  EXPECT_EQ(written.value(), std::nullopt);
}

TEST(LwwRegister, AWriteBeatsACopiedValueThatTheClockNeverSaw) {
  LamportClock ahead("z", [] { return 1000; });
  const Register theirs = Register().set(ahead, "old");
  LamportClock clock("a");
  EXPECT_GT(Register(theirs).set(clock, "new").stamp(), theirs.stamp());
}

TEST(LwwRegister, AClockThatWouldOverflowChangesNothing) {
  LamportClock clock("a");
  Register state;
  const Register before = state.set(clock, "kept");
  clock.observe(kLastStamp);
  EXPECT_THROW(state.set(clock, "lost"), std::overflow_error);
  EXPECT_EQ(state, before);
  EXPECT_EQ(clock.time(), kLastStamp.time);
}

TEST(EpochOverRegister, TheClockSeesTheStampsOfEveryEpoch) {
  LamportClock ahead("z", [] { return 1000; });
  Epoch<Register> newer;
  newer.reset();
  newer.update(&Register::set, ahead, "new");
  Epoch<Register> older;
  older.update(&Register::set, ahead, "old");

  LamportClock clock("a");
  Epoch<Register> state;
  EXPECT_TRUE(state.merge(newer, clock));
  EXPECT_EQ(clock.time(), 1000);
  EXPECT_FALSE(state.merge(older, clock));
  EXPECT_EQ(clock.time(), 1001);
  EXPECT_EQ(state.state().value(), "new");
}

TEST(EpochOverRegister, AdoptingAnEpochDoesNotTurnTheClockBack) {
  LamportClock clock("a");
  Epoch<Register> state;
  state.update(&Register::set, clock, "x");
  state.merge(Epoch<Register>().reset(), clock);
  EXPECT_EQ(clock.time(), 1);
  EXPECT_EQ(state.state().value(), std::nullopt);
}

TEST(LwwMap, KeysAreIndependentAndARemoveHoldsAgainstAnOlderPut) {
  LamportClock clock("a");
  LwwMap<std::string, int> map;
  const auto old_put = map.put(clock, "x", 1);
  map.put(clock, "y", 2);
  map.remove(clock, "x");
  EXPECT_FALSE(map.merge(old_put, clock));
  EXPECT_THAT(map.keys(), ElementsAre("y"));
  EXPECT_EQ(map.size(), 1);
  EXPECT_EQ(map.find("x"), nullptr);
  EXPECT_EQ(*map.find("y"), 2);
}

TEST(LwwMap, AClockThatWouldOverflowChangesNothing) {
  LamportClock clock("a");
  clock.observe(kLastStamp);
  LwwMap<int, int> map;
  EXPECT_THROW(map.put(clock, 1, 1), std::overflow_error);
  EXPECT_EQ(map, (LwwMap<int, int>()));
}

TEST(MvRegister, KeepsConcurrentValuesUntilAWriteHasSeenThem) {
  MvRegister<std::string> state;
  state.set("c", "x");
  state.merge(MvRegister<std::string>().set("a", "y"));
  state.merge(MvRegister<std::string>().set("b", "y"));
  EXPECT_THAT(state.values(), ElementsAre("y", "x"));
  state.set("c", "z");
  EXPECT_THAT(state.values(), ElementsAre("z"));
}

}  // namespace
}  // namespace joinery
