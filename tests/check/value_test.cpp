#include "check/json.hpp"
#include "check/message.hpp"
#include "check/types/type.hpp"

#include <gmock/gmock.h>

namespace joinery::checker {
namespace {

Value parsed(std::string_view text) { return Value(parse_json(text)); }

TEST(Value, NumbersCompareByValueAtAnyDepth) {
  EXPECT_EQ(parsed(R"({"b": [1.0, -0.0], "a": 1e2})"), parsed(R"({"a": 100, "b": [1, 0]})"));
  EXPECT_NE(parsed("18446744073709551615"), parsed("-1"));
  EXPECT_NE(parsed("9007199254740993"), parsed("9007199254740992.0"));
  EXPECT_NE(parsed("0.3"), parsed("0.30000000000000004"));
  EXPECT_NE(parsed("1"), parsed("true"));
}

TEST(Value, SplitsIntoTheElementsAndMembersThatItWasMadeOf) {
  const Json json = parse_json(R"(["a,]\"", "\\", [], {"k:": [1, {"x": "}"}]}, "", null])");
  EXPECT_EQ(Value(json).elements(), std::vector<Value>(json.begin(), json.end()));
  EXPECT_THAT(Value(json[3]).members(),
              testing::ElementsAre(std::pair(Value::string("k:"), Value(json[3]["k:"]))));
  EXPECT_THAT(parsed("[]").elements(), testing::IsEmpty());
}

TEST(Value, OnlyTheArraysOfASetAreUnordered) {
  EXPECT_EQ(normalized(Shape::set, parsed("[2, [2, 1], 2]")), parsed("[2, [2, 1]]"));
  EXPECT_EQ(normalized(Shape::map_of_sets, parsed(R"({"k": [2, 1]})")), parsed(R"({"k": [1, 2]})"));
  EXPECT_EQ(normalized(Shape::exact, parsed("[2, 1]")), parsed("[2, 1]"));
}

TEST(Message, PrintableTextIsCutBetweenCharactersAndHasNoControls) {
  EXPECT_EQ(printable("ééé", 2), "éé...");
  EXPECT_EQ(printable("a\n\x1b\xc2\x9b"), R"(a\u000a\u001b\u009b)");
  EXPECT_EQ(printable("\xff"), "\uFFFD");
  EXPECT_EQ(width_of("aé中"), 4);
}

}  // namespace
}  // namespace joinery::checker
