// Checks a type of your own, in the test's own process.

#include <joinery/check.hpp>

#include <gtest/gtest.h>

#include <string>

namespace {

// The best score in a game, and who made it.
template <bool kBreaksTies>
class HighScore {
 public:
  explicit HighScore(std::string name) : name_(std::move(name)) {}

  void update(const joinery::Json& update) { offer({update[1].get<int>(), name_}); }
  void merge(const HighScore& other) { offer(other.best_); }
  [[nodiscard]] joinery::Json read() const { return best_; }
  [[nodiscard]] joinery::Json state() const { return best_; }

 private:
  using Entry = std::pair<int, std::string>;

  void offer(const Entry& entry) {
    if (kBreaksTies ? entry > best_ : entry.first > best_.first) best_ = entry;
  }

  std::string name_;
  Entry best_;
};

const joinery::CheckOptions kOptions{
    .ops = R"([["score", 10], ["score", 20]])", .depth = 6, .runs = 100};

TEST(HighScore, Converges) { EXPECT_TRUE(joinery::check<HighScore<true>>(kOptions)); }

TEST(HighScore, DoesNotConvergeIfEachKeepsItsOwnOnATie) {
  const joinery::Verdict verdict = joinery::check<HighScore<false>>(kOptions);
  EXPECT_EQ(verdict.property, "convergence") << verdict;
}

}  // namespace
