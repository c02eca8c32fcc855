#include <joinery/replica_id.hpp>

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace joinery {
namespace {

using namespace std::literals;

TEST(ReplicaId, NamesOfAnyLengthCompareAsTheirBytesDo) {
  const std::vector<std::string> names{
      "",        "\0"s,      "\0\0"s,      "A",         "a",    "a\0"s,    "ab",
      "abcdefg", "abcdefgh", "abcdefg\0"s, "abcdefghi", "b",    "node-10", "node-9",
      "z",       "é",        "ééééé",      "\xff",      "\x7f", "ba",      std::string(1000, 'a')};
  for (const std::string& a : names) {
    EXPECT_EQ(ReplicaId(a).name(), a);
    EXPECT_EQ(std::hash<ReplicaId>{}(a), std::hash<ReplicaId>{}(a));
    for (const std::string& b : names) {
      EXPECT_TRUE((ReplicaId(a) <=> ReplicaId(b)) == (a <=> b)) << a << " and " << b;
      EXPECT_EQ(ReplicaId(a) == ReplicaId(b), a == b);
    }
  }
}

TEST(ReplicaId, ACopyOfALongNameOutlivesTheOriginal) {
  ReplicaId copy;
  {
    const ReplicaId original = "a name that does not fit in a word";
    copy = original;
  }
  EXPECT_EQ(copy.name(), "a name that does not fit in a word");
}

}  // namespace
}  // namespace joinery
