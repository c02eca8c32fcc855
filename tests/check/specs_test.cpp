#include "check/json.hpp"
#include "check/scenario_parser.hpp"
#include "check/types/type.hpp"

#include <gtest/gtest.h>

namespace joinery::checker {
namespace {

// What the spec allows a to read after the events.
std::string allowed_at_a(const std::string& type, std::string_view events) {
  const Json json{{"replicas", {"a", "b", "c"}}, {"events", parse_json(events)}};
  const Scenario scenario = parse_scenario(json, type, Audience::anyone);
  const Knowledge knowledge(3, scenario.events);
  return describe(type_named(type).spec(Seen(scenario.setting, knowledge, knowledge.seen[0])));
}

TEST(Specs, ARegisterMayKeepAnyConcurrentWriteButNoOverwrittenOne) {
  EXPECT_EQ(allowed_at_a("lww-register",
                         R"([["set","b",1], ["set","b",2], ["set","a",3], ["sync","b","a"]])"),
            "2 or 3");
}

TEST(Specs, ACounterKeepsTheIncrementsAfterEitherOfTwoConcurrentResets) {
  EXPECT_EQ(
      allowed_at_a("epoch-counter", R"([["inc","c",1], ["reset","a"], ["reset","b"], ["inc","a",10],
                                               ["inc","b",100], ["sync","b","a"], ["sync","c","a"]])"),
      "110");
}

TEST(Specs, OnlySumsOfFloatsGetATolerance) {
  EXPECT_EQ(allowed_at_a("g-counter", R"([["inc","a",9007199254740993]])"), "9007199254740993");
  EXPECT_EQ(allowed_at_a("pn-counter", R"([["inc","a",0.75], ["dec","a",0.25]])"),
            "0.5 (within 1e-09)");
  EXPECT_EQ(allowed_at_a("g-counter", R"([["inc","a",1e15], ["inc","a",1.0]])"),
            "1000000000000001");
  EXPECT_EQ(allowed_at_a("g-counter", R"([["inc","a",1e16], ["inc","a",1.0]])"),
            "1e+16 (within 1e+07)");
}

TEST(Specs, ADecrementOfJustAboutTheRightsMayCountOrNot) {
  EXPECT_EQ(
      allowed_at_a("bounded-counter", R"([["inc","a",0.75], ["dec","a",0.25], ["dec","a",0.6]])"),
      "0.5 (within 1e-09)");
  EXPECT_EQ(allowed_at_a("bounded-counter", R"([["inc","a",0.5], ["dec","a",0.5]])"),
            "0 (within 1e-09) to 0.5 (within 5e-10)");
}

TEST(Specs, ADecrementCountsOnlyIfItsReplicaHadSeenTheRights) {
  EXPECT_EQ(
      allowed_at_a("bounded-counter", R"([["inc","b",5], ["transfer","b","a",2], ["dec","a",1],
                                                 ["sync","b","a"], ["dec","a",2], ["dec","a",1]])"),
      "3");
}

TEST(Specs, ARemoveOfAnElementNotHeldMayOrMayNotBarIt) {
  EXPECT_EQ(allowed_at_a("two-phase-set", R"([["remove","a",1], ["add","a",1], ["add","a",2],
                                               ["add","a",3], ["remove","a",3], ["add","a",3]])"),
            "[2], with or without 1");
}

TEST(Specs, AMapMayLetEitherAPutOrAConcurrentRemoveWin) {
  const std::string_view events = R"([["put","a","k",1], ["remove","b","k"], ["sync","b","a"]])";
  EXPECT_EQ(allowed_at_a("lww-map", events), R"({"k": 1 or absent})");
  EXPECT_EQ(allowed_at_a("or-map", events), R"({"k":[1]})");
}

}  // namespace
}  // namespace joinery::checker
