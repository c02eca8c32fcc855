#include <joinery/check.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <set>

namespace joinery {
namespace {

using testing::HasSubstr;

// The least that can be checked. It cannot be copied.
class Smallest {
 public:
  explicit Smallest(const std::string& /*name*/) {}
  void update(const Json& update) { elements_->insert(update[1].get<std::string>()); }
  void merge(const Smallest& other) {
    elements_->insert(other.elements_->begin(), other.elements_->end());
  }
  [[nodiscard]] Json read() const { return *elements_; }

 protected:
  std::unique_ptr<std::set<std::string>> elements_ = std::make_unique<std::set<std::string>>();
};

struct Replaces : Smallest {
  using Smallest::Smallest;
  void merge(const Replaces& other) { *elements_ = *other.elements_; }
};

struct Throws : Smallest {
  using Smallest::Smallest;
  void update(const Json& update) {
    if (!elements_->empty()) throw std::runtime_error("it is full");
    Smallest::update(update);
  }
};

struct LosesAllOnRestart : Smallest {
  using Smallest::Smallest;
  Json update(const Json& update) {
    Smallest::update(update);
    return update;
  }
  void deliver(const Json& delta) { Smallest::update(delta); }
  void restart() { elements_->clear(); }
  [[nodiscard]] Json state() const { return read(); }
};

TEST(Check, TriesEveryHistoryOfATypeWithoutStates) {
  const Verdict verdict = check<Smallest>({.like = "g-set", .depth = 2, .runs = 5, .jobs = 2});
  EXPECT_TRUE(verdict);
  EXPECT_EQ(verdict.states, 15 + (15 * 15));
}

TEST(Check, AFailedExpectationShowsTheHistory) {
  EXPECT_NONFATAL_FAILURE(EXPECT_TRUE(check<Replaces>({.like = "g-set"})), "#1  sync c -> a");
}

TEST(Check, TheRegressionTestFailsOnlyWhileTheFaultIsThere) {
  const Verdict verdict = check<Replaces>({.like = "g-set", .ops = R"x([["add", ")json\""]])x"});
  EXPECT_THAT(verdict.report, HasSubstr("check<joinery::Replaces>({.replay = R\"json"));
  EXPECT_EQ(check<Replaces>({.replay = verdict.scenario}).property, "spec");
  EXPECT_TRUE(check<Smallest>({.replay = verdict.scenario}));
}

TEST(Check, AValueCannotEndTheRegressionTestsString) {
  EXPECT_THAT(check<Replaces>({.like = "g-set", .ops = R"x([["add", ")json"]])x"}).report,
              HasSubstr("R\"json_("));
}

struct KeepsAStaleCache : Smallest {
  using Smallest::Smallest;
  void update(const Json& update) {
    Smallest::update(update);
    cache.reset();
  }
  [[nodiscard]] Json read() const { return cache ? *cache : cache.emplace(Smallest::read()); }

  mutable std::optional<Json> cache;
};

TEST(Check, RandomHistoriesReadAfterEachEvent) {
  EXPECT_FALSE(check<KeepsAStaleCache>({.like = "g-set", .depth = 0, .runs = 20}).ok);
}

TEST(Check, AnExceptionIsAFailure) {
  const Verdict verdict = check<Throws>({.like = "g-set"});
  EXPECT_EQ(verdict.property, "error");
  EXPECT_EQ(verdict.message, "events[1]: it is full");
}

TEST(Check, UsesDeltasAndRestartsWhereTheTypeHasThem) {
  CheckOptions options{.like = "g-set", .depth = 3, .delivery = {Delivery::any, Delivery::causal}};
  EXPECT_TRUE(check<LosesAllOnRestart>(options));
  EXPECT_THROW((void)check<Smallest>(options), std::invalid_argument);
  options.restarts = true;
  EXPECT_THAT(check<LosesAllOnRestart>(options).scenario, HasSubstr("restart"));
}

TEST(Check, ADepthThatWasNotReachedDoesNotPass) {
  const Verdict verdict = check<Smallest>({.like = "g-set", .depth = 20, .seconds = 0.01});
  EXPECT_TRUE(verdict.ok);
  EXPECT_FALSE(verdict.passed);
}

}  // namespace
}  // namespace joinery
