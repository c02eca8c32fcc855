#include "keyspace/keyspace.hpp"
#include "keyspace/types/list.hpp"

#include <gtest/gtest.h>

#include <deque>

namespace joinery::keyspace {
namespace {

using Ranks = std::vector<std::pair<double, std::string>>;

void forget_all(Keyspace& keys) {
  for (const auto mark = keys.mark_tombstones(); mark && keys.forget(*mark);) continue;
}

void expect_ranks(const Elements& elements, const std::map<std::string, double>& scores,
                  Random& random) {
  Ranks all;
  for (const auto& [name, score] : scores) all.emplace_back(score, name);
  std::ranges::sort(all);
  ASSERT_EQ(elements.size(), all.size());
  if (all.empty()) return;
  const std::size_t begin = random() % all.size();
  const std::size_t end = begin + 1 + (random() % (all.size() - begin));
  EXPECT_EQ(elements.count_before([&](std::string_view name, double score) {
    return std::pair(score, std::string(name)) < all[begin];
  }),
            begin);
  for (const bool reversed : {false, true}) {
    Ranks seen;
    elements.visit_ranks(begin, end, reversed, [&](std::string_view name, double score) {
      seen.emplace_back(score, name);
    });
    if (reversed) std::ranges::reverse(seen);
    EXPECT_TRUE(std::ranges::equal(seen, std::span(all).subspan(begin, end - begin)));
  }
}

// With these many names it stays small, just outgrows that, and has a tree of three levels.
TEST(Collection, ASortedSetIsInOrderAtEverySizeWhileItGrowsAndShrinks) {
  Random random(1);  // NOLINT(*-msc*)
  for (const std::uint64_t names : {20U, 140U, 8000U}) {
    Keyspace keys("a");
    std::map<std::string, double> scores;
    const std::uint64_t steps = std::max<std::uint64_t>(2000, 8 * names);
    for (std::uint64_t step = 0; step < steps; ++step) {
      keys.set_time(keys.time() + (random() % 1000 << random() % 30));
      const std::string name = std::to_string(random() % names);
      const auto score = static_cast<double>(random() % (names / 4));
      Key key = keys.key(0, "k");
      if (random() % steps < 2 * step && step > steps / 4) {
        key.remove({Kind::zset, name});
        scores.erase(name);
      } else if (step % 3 == 0) {
        key.count_to({Kind::zset, name}, ScoreBytes(scores[name] = score).view());
      } else {
        key.put({Kind::zset, name}, ScoreBytes(scores[name] = score).view());
      }
      if (step % (names / 10) == 0) expect_ranks(key.elements(Kind::zset), scores, random);
      if (step % 500 == 0) forget_all(keys);
    }
  }
}

TEST(Ranking, GivesItsMemoryBackAsItShrinksOrIsShed) {
  std::string name("\0\0", 2);
  const Record record(name.data());
  Ranking ranking;
  const std::size_t empty = ranking.footprint();
  for (int score = 0; score < 20'000; ++score) ranking.insert(score, record);
  const std::size_t full = ranking.footprint();
  for (int score = 0; score < 20'000; ++score) {
    if (score % 100 != 0) ranking.erase(score, record);
  }
  EXPECT_LT(ranking.footprint(), full / 20);
  for (int score = 0; score < 20'000; score += 100) ranking.erase(score, record);
  EXPECT_EQ(ranking.footprint(), empty);

  for (int score = 0; score < 20'000; ++score) ranking.insert(score, record);
  int slices = 0;
  while (ranking.shed()) ++slices;
  EXPECT_GE(slices, 10);
}

TEST(Collection, AListIsTheSameSmallOrLargeHereAndAtAPeer) {
  Random random(1);  // NOLINT(*-msc*)
  for (int round = 0; round < 40; ++round) {
    Keyspace here("paris");
    Keyspace peer("b");
    here.set_alone(round % 2 == 0);
    std::deque<std::string> model;
    for (int step = 0; step < 150; ++step) {
      here.set_time(here.time() + (random() % 1000 << random() % 40));
      Key key = here.key(0, "k");
      List list(key);
      const std::string element(random() % 300 == 0 ? 300 : 3, static_cast<char>(step));
      const std::size_t index = random() % (model.size() + 1);
      if (index == model.size() || random() % 2 == 0) {
        list.insert(index, element);
        model.insert(model.begin() + static_cast<std::ptrdiff_t>(index), element);
      } else if (random() % 3 == 0) {
        list.set(index, model[index] = element);
      } else {
        list.pop(Side::right, [&](std::string_view last) { EXPECT_EQ(last, model.back()); });
        model.pop_back();
      }
      peer.merge(here.batch().take());
      for (Keyspace* site : {&here, &peer}) {
        Key read = site->key(0, "k");
        std::deque<std::string> held;
        List(read).visit(0, List(read).size(),
                         [&](std::string_view one) { held.emplace_back(one); });
        ASSERT_EQ(held, model);
        if (step % 20 == 0) forget_all(*site);
      }
    }
  }
}

TEST(Collection, FiveSmallElementsOfAnyTypeTakeLittleMoreThanTheirBytes) {
  Keyspace keys("a");
  keys.set_time(1'800'000'000'000'000'000);
  const std::array<std::string_view, 5> names{"first", "other", "third", "forth", "fifth"};
  for (const std::string_view name : names) {
    keys.key(0, "set").put({Kind::set, name}, "");
    keys.key(0, "hash").put({Kind::hash, name}, "12345678");
    keys.key(0, "zset").put({Kind::zset, name}, ScoreBytes(1).view());
  }
  Key list = keys.key(0, "list");
  List(list).push(Side::right, names);
  for (const char* name : {"set", "hash", "zset", "list"})
    EXPECT_LE(keys.key(0, name).footprint(), 152) << name;
}

TEST(Slabs, KeepEachPlaceApartWhileTheyFillAndEmpty) {
  Random random(1);  // NOLINT(*-msc*)
  std::vector<std::pair<char*, std::string>> held;
  for (const std::uint64_t releases_in_ten : {1U, 9U, 3U, 10U}) {
    for (int step = 0; step < 20'000; ++step) {
      if (random() % 10 >= releases_in_ten) {
        const std::string bytes(step % 2 == 0 ? 41 : 1 + (random() % 300), static_cast<char>(step));
        bytes.copy(held.emplace_back(slabs::allocate(bytes.size()), bytes).first, bytes.size());
      } else if (!held.empty()) {
        std::swap(held[random() % held.size()], held.back());
        const auto& [place, bytes] = held.back();
        ASSERT_EQ(std::string_view(place, bytes.size()), bytes);
        slabs::release(place, bytes.size());
        held.pop_back();
      }
    }
  }
  EXPECT_TRUE(held.empty());
}

}  // namespace
}  // namespace joinery::keyspace
