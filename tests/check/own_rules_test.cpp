// What a user's C++ type may add: rules of its own, a wall clock and further deltas.

#include <joinery/check.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

namespace joinery {
namespace {

using testing::HasSubstr;

constexpr const char* kAddFresh = R"([["add", "$fresh"]])";

struct Tags {
  explicit Tags(std::string replica) : name(std::move(replica)) {}
  Json update(const Json& update) { return *tags.insert(update[1]).first; }
  void merge(const Tags& other) { tags.insert(other.tags.begin(), other.tags.end()); }
  [[nodiscard]] Json read() const { return tags; }
  [[nodiscard]] Json state() const { return tags; }

  std::string name;
  std::set<Json> tags;
};

struct AtMostTwo : Tags {
  using Tags::Tags;
  static bool invariant(const Json& value) { return value.size() <= 2; }
};

TEST(OwnRules, AnInvariantFailsAtTheShortestHistory) {
  const Verdict verdict = check<AtMostTwo>({.ops = kAddFresh, .depth = 5});
  EXPECT_EQ(verdict.property, "invariant");
  EXPECT_EQ(verdict.message, R"(a reads ["a1","a2","a3"], which breaks `invariant`)");
  EXPECT_EQ(check<AtMostTwo>({.replay = verdict.scenario}).property, "invariant");
}

struct NeverConcurrent : Tags {
  using Tags::Tags;
  static bool allows(const std::vector<SeenUpdate>& seen, const Json& /*value*/) {
    return seen.size() < 2 || seen[1].saw(seen[0]);
  }
};

// The states are the same after any add, so they alone would hide this.
TEST(OwnRules, ASpecKnowsWhichUpdatesWereConcurrent) {
  const Verdict verdict = check<NeverConcurrent>({.ops = R"([["add", 1]])", .depth = 3});
  EXPECT_THAT(verdict.scenario,
              HasSubstr(R"([["add", "a", 1], ["add", "b", 1], ["sync", "a", "b"]])"));
}

// On getting "x", b adds "y" by itself.
template <bool kSaysSo>
struct Tidying : Tags {
  using Tags::Tags;
  std::optional<Json> deliver(const Json& delta) {
    tags.insert(delta);
    const bool adds = name == "b" && delta == "x" && tags.insert("y").second;
    return adds && kSaysSo ? std::make_optional<Json>("y") : std::nullopt;
  }
};

TEST(OwnRules, AFurtherDeltaIsNoFalseAlarm) {
  const CheckOptions options{
      .ops = R"([["add", "x"]])", .depth = 4, .runs = 20, .delivery = {Delivery::causal}};
  EXPECT_TRUE(check<Tidying<true>>(options));
  EXPECT_FALSE(check<Tidying<false>>(options).ok);
}

template <bool kIsHybrid>
struct Register {
  using Time = std::chrono::system_clock::time_point;

  explicit Register(std::string replica) : name(std::move(replica)) {}
  void set_clock(Time time) { now = time; }
  void update(const Json& update) {
    const std::int64_t ticks = now.time_since_epoch().count();
    write = {kIsHybrid ? std::max(ticks, std::get<0>(write) + 1) : ticks, name, update[1]};
  }
  void merge(const Register& other) { write = std::max(write, other.write); }
  [[nodiscard]] Json read() const { return std::get<2>(write); }
  [[nodiscard]] Json state() const { return write; }

  std::string name;
  Time now;
  std::tuple<std::int64_t, std::string, Json> write;
};

TEST(OwnRules, OnlyAHybridClockSurvivesSkew) {
  CheckOptions options{.like = "lww-register", .replicas = 2, .depth = 5, .runs = 20};
  EXPECT_TRUE(check<Register<false>>(options));
  options.skew = true;
  EXPECT_TRUE(check<Register<true>>(options));
  EXPECT_THAT(check<Register<false>>(options).diagnosis,
              testing::Contains(HasSubstr("wall clock")));
  EXPECT_THROW((void)check<Tags>({.ops = kAddFresh, .skew = true}), std::invalid_argument);
}

}  // namespace
}  // namespace joinery
