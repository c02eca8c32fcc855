#include "keyspace/edits/bit_patches.hpp"

#include <gtest/gtest.h>

namespace joinery::keyspace {
namespace {

TEST(PatchedKeys, AKeyThatIsMarkedAgainKeepsItsLatestStamp) {
  PatchedKeys keys;
  keys.note(0, "k", {.time = 10});
  keys.mark();
  keys.note(0, "k", {.time = 5});
  keys.mark();
  EXPECT_EQ(keys.take_marked().mapped().time, 10);
  EXPECT_TRUE(keys.empty());
}

}  // namespace
}  // namespace joinery::keyspace
