#include "check/json.hpp"
#include "check/plan.hpp"

#include <gmock/gmock.h>

namespace joinery::checker {
namespace {

using testing::HasSubstr;

// Each step is an event and what its replica then reads. Returns what is wrong, or "holds".
std::string judged(const std::string& type, std::string_view steps, bool no_interleaving = false) {
  Json scenario{{"type", type}, {"replicas", {"a", "b", "c"}}, {"events", Json::array()}};
  const Json json = parse_json(steps);
  for (const Json& step : json) scenario["events"].push_back(step[0]);
  const Plan plan({.replay = scenario.dump(), .no_interleaving = no_interleaving},
                  Audience::anyone);
  const Rules& rules = plan.modes.front();

  Answer answer{.values = std::vector(3, type == "text" ? Value::string("") : Value::array({}))};
  Trace trace = rules.start(answer);
  for (const Event& event : plan.replay.value()) {
    answer.values[event.replica] = Value(json[trace.events().size()][1]);
    trace.add(event);
    trace.record(answer.values[event.replica], false);
    if (const auto failure = rules.judge(trace, answer)) return failure->message;
  }
  return "holds";
}

// The history that tells the strong list specification from the weak one.
TEST(SequenceSpec, ADeletedElementStillOrdersItsNeighbours) {
  const auto ending_in = [](const std::string& last) {
    return judged("text",
                  R"([[["insert","a",0,"x"],"x"], [["sync","a","b"],"x"], [["sync","a","c"],"x"],
        [["insert","b",0,"l"],"lx"], [["insert","c",1,"r"],"xr"], [["delete","a",0,1],""],
        [["sync","b","a"],"l"], [["sync","c","a"],")" +
                      last + R"("]])");
  };
  EXPECT_EQ(ending_in("lr"), "holds");
  EXPECT_THAT(ending_in("rl"),
              HasSubstr(R"("l" is before "x" after #3, and "x" is before "r" after )"
                        R"(#4, and "r" is before "l" after #7)"));
  EXPECT_THAT(ending_in("lxr"), HasSubstr(R"(#5 deleted "x")"));
  EXPECT_THAT(ending_in("r"), HasSubstr(R"(lacks "l")"));
  EXPECT_THAT(ending_in("lrr"), HasSubstr("inserted only once"));
  EXPECT_THAT(ending_in("lr?"), HasSubstr("no insert that it has seen"));
}

TEST(SequenceSpec, OnlyPassagesFromOnePlaceMustStayWhole) {
  const auto ending_in = [](const std::string& last, bool no_interleaving) {
    return judged("text",
                  R"([[["insert","a",0,"b"],"b"], [["insert","a",0,"a"],"ab"],
        [["insert","b",0,"X"],"X"], [["sync","b","a"],")" +
                      last + R"("]])",
                  no_interleaving);
  };
  EXPECT_EQ(ending_in("aXb", false), "holds");
  EXPECT_THAT(ending_in("aXb", true), HasSubstr(R"(interleaves "ab")"));
  EXPECT_EQ(ending_in("Xab", true), "holds");
  EXPECT_EQ(ending_in("abX", true), "holds");
  EXPECT_EQ(judged("text", R"([[["insert","a",0,"ab"],"ab"], [["sync","a","b"],"ab"],
      [["insert","b",1,"X"],"aXb"]])",
                   true),
            "holds");
}

TEST(SequenceSpec, AMoveMayOutliveAConcurrentDeleteOrNot) {
  const auto ending_in = [](const std::string& last) {
    return judged(
        "list", R"([[["insert","a",0,1],[1]], [["insert","a",1,2],[1,2]], [["sync","a","b"],[1,2]],
        [["move","a",0,1],[2,1]], [["delete","b",0],[2]], [["sync","a","b"],)" +
                    last + "]]");
  };
  EXPECT_EQ(ending_in("[2]"), "holds");
  EXPECT_EQ(ending_in("[2,1]"), "holds");
  EXPECT_THAT(ending_in("[1,2]"), HasSubstr("no one order"));
}

TEST(SequenceSpec, PastAGapAnInsertMayBeHeldBackButNotInvented) {
  const auto ending_in = [](const std::string& last) {
    return judged("text", R"([[["insert","a",0,"x"],"x"], [["insert","a",1,"y"],"xy"],
        [["insert","c",0,"z"],"z"], [["deliver",1,"b"],")" +
                              last + R"("]])");
  };
  for (const char* read : {"", "y", "xy"}) EXPECT_EQ(ending_in(read), "holds");
  EXPECT_THAT(ending_in("z"), HasSubstr("no insert that it has seen"));
}

// a and b both hold x and y at the root. Then a and b each make an update, and a merges b.
std::string after_both(const std::string& at_a, const std::string& at_b, const std::string& read) {
  return judged("tree", R"([[["move","a","x",null],[["x",null]]],
      [["move","a","y",null],[["x",null],["y",null]]], [["sync","a","b"],[["x",null],["y",null]]],)" +
                            at_a + "," + at_b + R"(,[["sync","b","a"],)" + read + "]]");
}

constexpr const char* kXUnderY = R"([["move","a","x","y"],[["x","y"],["y",null]]])";

TEST(TreeSpec, OfMovesThatWouldMakeACycleEitherOrBothMayYield) {
  const std::string rival = R"([["move","b","y","x"],[["x",null],["y","x"]]])";
  for (const char* read :
       {R"([["x","y"],["y",null]])", R"([["y","x"],["x",null]])", R"([["x",null],["y",null]])"})
    EXPECT_EQ(after_both(kXUnderY, rival, read), "holds");
  EXPECT_THAT(after_both(kXUnderY, rival, R"([["x","y"],["y","x"]])"), HasSubstr("own ancestor"));
  EXPECT_THAT(after_both(kXUnderY, rival, "[]"), HasSubstr("neither it nor an ancestor"));
}

TEST(TreeSpec, AMoveUnderWhatIsRemovedMeanwhileMayBeLostOrSkipped) {
  const std::string rival = R"([["remove","b","y"],[["x",null]]])";
  for (const char* read : {"[]", R"([["x",null]])", R"([["x","y"],["y",null]])"})
    EXPECT_EQ(after_both(kXUnderY, rival, read), "holds");
  EXPECT_THAT(after_both(kXUnderY, rival, R"([["x","y"]])"), HasSubstr("not in the tree"));
}

TEST(TreeSpec, AMoveWithNoRivalHolds) {
  const std::string other = R"([["move","b","z",null],[["x",null],["y",null],["z",null]]])";
  EXPECT_EQ(after_both(kXUnderY, other, R"([["x","y"],["y",null],["z",null]])"), "holds");
  EXPECT_THAT(after_both(kXUnderY, other, R"([["x",null],["y",null],["z",null]])"),
              HasSubstr(R"(leave "x" under "y", and not at the root)"));
  EXPECT_THAT(after_both(kXUnderY, other, R"([["x","y"],["y",null],["z",null],["z",null]])"),
              HasSubstr("twice"));
}

}  // namespace
}  // namespace joinery::checker
