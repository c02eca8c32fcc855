// What the library's page says can be read while a delta is missing.

#include <joinery/disable_wins_flag.hpp>
#include <joinery/enable_wins_flag.hpp>
#include <joinery/g_counter.hpp>
#include <joinery/or_set.hpp>
#include <joinery/pn_counter.hpp>

#include <gtest/gtest.h>

namespace joinery {
namespace {

TEST(OutOfOrder, AGrowOnlyCountersDeltaCoversItsWritersEarlierOnes) {
  GCounter writer;
  GCounter reader;
  writer.increment("a", 5);
  reader.merge(writer.increment("a", 1));
  EXPECT_EQ(reader.value(), 6);
}

TEST(OutOfOrder, ADecrementCanShowBeforeTheIncrementThatItFollowed) {
  PnCounter writer;
  PnCounter reader;
  const PnCounter late = writer.increment("a", 5);
  reader.merge(writer.decrement("a", 3));
  EXPECT_EQ(reader.value(), -3);
  reader.merge(late);
  EXPECT_EQ(reader.value(), 2);
}

TEST(OutOfOrder, AnElementCanOutliveItsRemove) {
  OrSet<int> writer;
  OrSet<int> reader;
  reader.merge(writer.add("a", 1));
  writer.add("a", 1);
  reader.merge(writer.remove(1));
  EXPECT_TRUE(reader.contains(1));
  reader.merge(writer.missing(reader.summary()));
  EXPECT_TRUE(reader.empty());
}

TEST(OutOfOrder, AFlagCanKeepItsWinningValueAfterALaterUpdate) {
  EnableWinsFlag writer;
  EnableWinsFlag reader;
  reader.merge(writer.enable("a"));
  writer.enable("a");
  reader.merge(writer.disable());
  EXPECT_TRUE(reader.value());

  DisableWinsFlag source;
  DisableWinsFlag copy;
  copy.merge(source.disable("a"));
  source.enable("a");
  copy.merge(source.enable("a"));
  EXPECT_FALSE(copy.value());
}

}  // namespace
}  // namespace joinery
