#include "keyspace/types/list.hpp"
#include "keyspace/keyspace.hpp"

#include <gtest/gtest.h>

namespace joinery::keyspace {
namespace {

std::string letters_of(Keyspace& keys) {
  Key key = keys.key(0, "k");
  std::string letters;
  List(key).visit(0, List(key).size(), [&](std::string_view element) { letters += element; });
  return letters;
}

std::size_t longest_position(const List& list) {
  std::size_t longest = 0;
  list.visit_from(Side::left, [&](std::string_view position, std::string_view) {
    longest = std::max(longest, position.size());
    return true;
  });
  return longest;
}

// With a logical clock, the sites' stamps often have the same time.
TEST(List, ConcurrentPushesReadAsOneRedisWouldAfterThemInStampOrder) {
  Random random(1);  // NOLINT(*-msc*)
  std::array sites{std::make_unique<Keyspace>("a", ClockMode::logical),
                   std::make_unique<Keyspace>("ab", ClockMode::logical),
                   std::make_unique<Keyspace>("a long name", ClockMode::logical)};
  std::map<Stamp, std::pair<Side, std::string>> pushes;
  for (int step = 0; step < 60; ++step) {
    Keyspace& site = *sites.at(random() % sites.size());
    const Side side = random() % 2 == 0 ? Side::left : Side::right;
    std::string letters(step == 7 ? 300 : 1 + (random() % 3), ' ');
    std::vector<std::string_view> elements;
    for (char& letter : letters)
      elements.emplace_back(&(letter = static_cast<char>('a' + (random() % 26))), 1);
    Key key = site.key(0, "k");
    List(key).push(side, elements);
    pushes[{site.clock().time(), site.clock().replica()}] = {side, letters};
  }
  std::string expected;
  for (const auto& [stamp, push] : pushes) {
    for (const char letter : push.second)
      expected.insert(push.first == Side::left ? 0 : expected.size(), 1, letter);
  }
  Keyspace all("all");
  for (const auto& site : sites) all.merge(site->batch().take());
  EXPECT_EQ(letters_of(all), expected);
}

TEST(List, InsertingBesideTheLastInsertionKeepsPositionsShort) {
  for (const std::size_t step : {0U, 1U}) {
    Keyspace keys("a");
    Key key = keys.key(0, "k");
    List list(key);
    list.push(Side::right, std::array<std::string_view, 2>{"<", ">"});
    for (std::size_t count = 0; count < 1000; ++count) list.insert(1 + (step * count), "x");
    EXPECT_LT(longest_position(list), 40);
  }
}

TEST(List, InsertingOnEitherSideByTurnsIsRefusedAtTheLimitOfAPosition) {
  Keyspace keys(std::string(64, 'a'));
  Key key = keys.key(0, "k");
  List list(key);
  list.push(Side::right, std::array<std::string_view, 2>{"<", ">"});
  while (list.insert(list.size() / 2, "x")) continue;
  EXPECT_GT(list.size(), 800);
  EXPECT_LE(longest_position(list), List::kMaxPosition);
}

}  // namespace
}  // namespace joinery::keyspace
