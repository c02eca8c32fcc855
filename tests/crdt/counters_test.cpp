#include <joinery/bounded_counter.hpp>
#include <joinery/encoding.hpp>
#include <joinery/epoch_counter.hpp>
#include <joinery/pn_counter.hpp>

#include <gtest/gtest.h>

#include <limits>

namespace joinery {
namespace {

constexpr std::uint64_t kMaxUnsigned = std::numeric_limits<std::uint64_t>::max();
constexpr std::int64_t kMaxSigned = std::numeric_limits<std::int64_t>::max();

// The counter's fault cannot be written: an epoch's number and state cannot be put together by
// hand.
static_assert(!std::constructible_from<EpochCounter, std::uint64_t, GCounter>);
static_assert(std::same_as<decltype(std::declval<EpochCounter&>().state()), const GCounter&>);
static_assert(!std::invocable<decltype(&GCounter::increment), GCounter, ReplicaId, double>);

TEST(GCounter, SumsTheSlotsOfAnyNumberOfReplicas) {
  GCounter odd;
  GCounter even;
  for (int i = 0; i < 1000; ++i) (i % 2 == 0 ? even : odd).increment(std::to_string(i), i);
  even.merge(odd);
  EXPECT_EQ(even.value(), 499500);
  EXPECT_EQ(even.slot("777"), 777);
}

TEST(GCounter, RefusesANegativeAmount) {
  EXPECT_THROW(GCounter().increment("a", -1), std::invalid_argument);
}

TEST(GCounter, AnIncrementThatWouldOverflowChangesNothing) {
  GCounter counter;
  const GCounter before = counter.increment("a", kMaxUnsigned);
  EXPECT_THROW(counter.increment("a", 1), std::overflow_error);
  EXPECT_THROW(counter.increment("b", 1), std::overflow_error);
  EXPECT_EQ(counter, before);
  EXPECT_EQ(counter.value(), kMaxUnsigned);
}

TEST(GCounter, ASumThatOverflowsByMergingIsAnErrorToRead) {
  GCounter counter = GCounter().increment("a", kMaxUnsigned);
  counter.merge(GCounter().increment("b", 1));
  EXPECT_THROW((void)counter.value(), std::overflow_error);
  EXPECT_EQ(counter.slot("b"), 1);
}

TEST(PnCounter, ReadsEveryValueOfItsRangeAndRefusesToLeaveIt) {
  PnCounter counter;
  counter.decrement("a", kMaxSigned);
  counter.decrement("a", 1);
  EXPECT_EQ(counter.value(), -kMaxSigned - 1);
  EXPECT_THROW(counter.decrement("b", 1), std::overflow_error);
  counter.increment("a", kMaxUnsigned);
  EXPECT_EQ(counter.value(), kMaxSigned);
  const PnCounter before = counter;
  EXPECT_THROW(counter.increment("b", 1), std::overflow_error);
  EXPECT_THROW(counter.decrement("a", kMaxUnsigned), std::overflow_error);  // Its slot is too full.
  EXPECT_EQ(counter, before);
}

TEST(PnCounter, CanStepBackAfterAMergeOverflows) {
  PnCounter counter = PnCounter().increment("a", kMaxSigned);
  counter.merge(PnCounter().increment("b", 5));
  EXPECT_THROW((void)counter.value(), std::overflow_error);
  counter.decrement("a", 5);
  EXPECT_EQ(counter.value(), kMaxSigned);
}

TEST(BoundedCounter, AReplicaSpendsOnlyItsOwnRights) {
  BoundedCounter counter;
  counter.increment("a", 5);
  const BoundedCounter before = counter;
  EXPECT_FALSE(counter.decrement("b", 1));
  EXPECT_FALSE(counter.transfer("a", "b", 6));
  EXPECT_TRUE(counter.transfer("a", "a", 5));
  EXPECT_EQ(counter, before);
  EXPECT_TRUE(counter.transfer("a", "b", 2));
  EXPECT_TRUE(counter.decrement("b", 2));
  EXPECT_EQ(counter.value(), 3);
  EXPECT_EQ(counter.rights("a"), 3);
  EXPECT_EQ(counter.rights("b"), 0);
}

TEST(BoundedCounter, ADecrementThatArrivesFirstBringsWhatPaidForIt) {
  BoundedCounter counter;
  counter.increment("unrelated", 100);
  counter.increment("a", 5);
  EXPECT_TRUE(counter.transfer("a", "b", 4));
  EXPECT_TRUE(counter.transfer("b", "c", 3));
  EXPECT_EQ(counter.decrement("c", 3).value_or(BoundedCounter()).value(), 2);
}

TEST(EpochCounter, ResetWinsOverConcurrentIncrement) {
  EpochCounter a;
  EpochCounter b;
  const EpochCounter late = b.update(&GCounter::increment, "b", 7);
  b.merge(a.reset());
  EXPECT_FALSE(a.merge(late));
  EXPECT_FALSE(b.merge(late));
  EXPECT_EQ(b.state().value(), 0);
  EXPECT_EQ(b.number(), 1);
}

TEST(EpochCounter, CountsAfterEitherOfTwoConcurrentResetsSurvive) {
  EpochCounter a;
  EpochCounter b;
  a.reset();
  b.reset();
  a.update(&GCounter::increment, "a", 1);
  a.merge(b.update(&GCounter::increment, "b", 2));
  EXPECT_EQ(a.state().value(), 3);
}

TEST(EpochCounter, TheLastEpochCannotBeReset) {
  using detail::Writer;
  const std::string empty = detail::write_state(GCounter());
  const std::string epoch = Writer().number(1, kMaxUnsigned).bytes(2, empty).take();
  auto counter = decode<EpochCounter>(detail::seal(Writer().bytes(1, epoch).take()));
  counter.update(&GCounter::increment, "a", 1);
  EXPECT_THROW(counter.reset(), std::overflow_error);
  EXPECT_EQ(counter.state().value(), 1);
}

TEST(Epoch, PassesOnARefusedUpdate) {
  Epoch<BoundedCounter> counter;
  EXPECT_FALSE(counter.update(&BoundedCounter::decrement, "a", 1));
  counter.update(&BoundedCounter::increment, "a", 1);
  EXPECT_TRUE(counter.update(&BoundedCounter::decrement, "a", 1));
}

TEST(Counters, ADeltaIsAtMost32BytesHoweverManyReplicasThereAre) {
  EpochCounter resettable;
  PnCounter signed_counter;
  resettable.reset();
  for (int i = 0; i < 100; ++i) {
    resettable.update(&GCounter::increment, std::to_string(i), 1);
    signed_counter.increment(std::to_string(i), 1);
  }
  EXPECT_LE(encode(resettable.update(&GCounter::increment, "paris", 1'000'000'000)).size(), 32);
  EXPECT_LE(encode(signed_counter.decrement("paris", kMaxSigned)).size(), 32);
  EXPECT_LE(encode(GCounter().increment("paris", kMaxUnsigned)).size(), 32);
}

}  // namespace
}  // namespace joinery
