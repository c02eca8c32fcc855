#include <joinery/detail/counter_set.hpp>

#include "crdt/histories.hpp"

#include <algorithm>
#include <bitset>
#include <limits>

namespace joinery::detail {
namespace {

using Bits = std::bitset<256>;

// Inserts a short run into both, and returns whether they agree that it was new.
bool insert_run(CounterSet& counters, Bits& model, unsigned choice) {
  const unsigned first = 1 + (choice % 200);
  const unsigned last = first + (choice / 200 % 4);
  const Bits before = model;
  for (unsigned counter = first; counter <= last; ++counter) model.set(counter);
  return counters.insert({.first = first, .last = last}) == (model != before);
}

bool holds_in_fewest_runs(const CounterSet& counters, const Bits& model) {
  std::size_t runs = 0;
  counters.for_each_run([&](Run) { ++runs; });
  Bits held;
  for (std::size_t counter = 1; counter < held.size(); ++counter) {
    held[counter] = counters.contains(counter);
  }
  return held == model && runs == (model & ~(model << 1)).count();
}

TEST(CounterSet, InsertsAndSubtractsAsASetOfNumbersWould) {
  samples::expect_for_all([](const samples::History& choices) {
    std::array<CounterSet, 2> counters;
    std::array<Bits, 2> models;
    return std::ranges::all_of(choices, [&](unsigned choice) {
      const std::size_t side = choice % 2;
      return insert_run(counters.at(side), models.at(side), choice / 2) &&
             holds_in_fewest_runs(counters.at(side), models.at(side)) &&
             holds_in_fewest_runs(counters[0].without(counters[1]), models[0] & ~models[1]);
    });
  });
}

TEST(CounterSet, HoldsTheLastCounter) {
  constexpr std::uint64_t kLast = std::numeric_limits<std::uint64_t>::max();
  CounterSet counters;
  counters.insert({.first = kLast, .last = kLast});
  counters.insert({.first = 1, .last = 1});
  EXPECT_EQ(counters.highest(), kLast);
  EXPECT_FALSE(counters.contains(2));
  EXPECT_TRUE(counters.without(counters).empty());
}

}  // namespace
}  // namespace joinery::detail
