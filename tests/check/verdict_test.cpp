// What may and may not pass.

#include <joinery/check.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace joinery {
namespace {

using testing::HasSubstr;

constexpr const char* kRaise = R"([["raise"]])";

// Reads whether its level has reached a threshold.
template <int kThreshold>
struct Level {
  explicit Level(const std::string& /*name*/) {}
  void update(const Json& /*update*/) { ++level; }
  void merge(const Level& other) { level = std::max(level, other.level); }
  [[nodiscard]] Json read() const { return level >= kThreshold; }

  int level = 0;
};

using Constant = Level<1000>;

// Each update lasts longer than the whole of a check that is given `kSeconds`.
struct Slow : Level<1> {
  static constexpr double kSeconds = 0.1;
  static inline std::atomic<int> updates = 0;

  using Level::Level;
  void update(const Json& update) {
    ++updates;
    std::this_thread::sleep_for(std::chrono::duration<double>(kSeconds * 1.5));
    Level::update(update);
  }
};

TEST(Verdict, AConstantIsRefused) {
  const auto run = [] { return check<Constant>({.ops = kRaise, .depth = 2}); };
  EXPECT_THAT(
      run, testing::ThrowsMessage<std::invalid_argument>(HasSubstr("no update changed any value")));
}

TEST(Verdict, AConstantFailsASpecWithAHint) {
  const Verdict verdict = check<Constant>({.like = "enable-wins-flag", .depth = 2});
  EXPECT_EQ(verdict.property, "spec");
  EXPECT_THAT(verdict.message, HasSubstr("in place"));
}

TEST(Verdict, UpdatesThatTheSpecGivesNoEffectMayHaveNone) {
  EXPECT_TRUE(check<Constant>({.like = "enable-wins-flag", .ops = R"([["disable"]])", .depth = 2}));
}

TEST(Verdict, AValueThatChangesOnlyBeyondTheDepthIsNoConstant) {
  EXPECT_TRUE(check<Level<3>>({.ops = kRaise, .depth = 2}));
}

TEST(Verdict, NothingIsAskedAfterTheDeadline) {
  Slow::updates = 0;
  const Verdict verdict = check<Slow>({.ops = kRaise, .seconds = Slow::kSeconds});
  EXPECT_TRUE(verdict.ok);
  EXPECT_FALSE(verdict.passed);
  EXPECT_LE(Slow::updates, 1);
}

TEST(Verdict, AReplayThatWasCutShortDoesNotPass) {
  const Verdict verdict = check<Slow>({.seconds = Slow::kSeconds, .replay = R"(
      {"type": "custom", "replicas": ["a"], "events": [["raise", "a"], ["raise", "a"]]})"});
  EXPECT_FALSE(verdict.passed);
  EXPECT_THAT(verdict.message, HasSubstr("before the end of the scenario"));
}

}  // namespace
}  // namespace joinery
