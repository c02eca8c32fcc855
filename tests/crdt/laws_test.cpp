#include "crdt/histories.hpp"
#include "crdt/notebook.hpp"

#include <algorithm>
#include <random>

namespace joinery::samples {
namespace {

template <class State>
class MergeLaws : public testing::Test {};

using AllTypes =
    testing::Types<GCounter, PnCounter, BoundedCounter, EpochCounter, LwwRegister<std::string>,
                   LwwMap<std::string, int>, GSet<int>, TwoPhaseSet<std::string>, OrSet<int>,
                   MvRegister<std::string>, EnableWinsFlag, DisableWinsFlag, Tags, Tree, Switches,
                   Epoch<LwwMap<std::string, int>>, Epoch<Tags>, Epoch<Epoch<BoundedCounter>>, Text,
                   List<int>, Notebook>;
TYPED_TEST_SUITE(MergeLaws, AllTypes, );

TYPED_TEST(MergeLaws, MergeIsCommutativeAssociativeAndIdempotent) {
  expect_for_all([](const History& history) {
    const auto [a, b, c] = Cluster<TypeParam>(history).states;
    return joined(a, b) == joined(b, a) && joined(joined(a, b), c) == joined(a, joined(b, c)) &&
           joined(a, a) == a && joined(TypeParam(), a) == a;
  });
}

TYPED_TEST(MergeLaws, MergeSaysWhetherAnythingChanged) {
  expect_for_all([](const History& history) {
    Cluster<TypeParam> cluster(history);
    cluster.deltas.push_back(cluster.states[1]);
    TypeParam& state = cluster.states[0];
    return !merge(state, state, cluster.clocks[0]) &&
           std::ranges::all_of(cluster.deltas, [&](const TypeParam& delta) {
             const TypeParam before = state;
             const bool changed = merge(state, delta, cluster.clocks[0]);
             return changed == (state != before);
           });
  });
}

TYPED_TEST(MergeLaws, AnUpdateIsTheMergeOfItsDelta) {
  expect_for_all([](const History& history) {
    Cluster<TypeParam> cluster(history);
    const TypeParam before = cluster.states[0];
    Dice dice(history.empty() ? 1 : history.front());
    return joined(before, update(cluster.states[0], cluster.clocks[0], dice)) == cluster.states[0];
  });
}

TYPED_TEST(MergeLaws, DeltasConvergeWhenReorderedRepeatedAndGrouped) {
  expect_for_all([](const History& history) {
    const Cluster<TypeParam> cluster(history);
    std::vector<TypeParam> deltas = cluster.deltas;
    deltas.insert(deltas.end(), cluster.deltas.begin(), cluster.deltas.end());
    std::ranges::shuffle(deltas, std::mt19937(history.size()));
    std::array<TypeParam, 2> groups;
    LamportClock clock("onlooker");
    for (std::size_t i = 0; i < deltas.size(); ++i) merge(groups.at(i % 2), deltas[i], clock);
    const auto& [a, b, c] = cluster.states;
    return joined(groups[0], groups[1]) == joined(joined(a, b), c);
  });
}

TYPED_TEST(MergeLaws, EqualStatesEncodeAlikeAndDecodeToThemselves) {
  expect_for_all([](const History& history) {
    const Cluster<TypeParam> cluster(history);
    const auto& [a, b, c] = cluster.states;
    const TypeParam& delta = cluster.deltas.empty() ? a : cluster.deltas.back();
    return decode<TypeParam>(encode(c)) == c && encode(joined(a, b)) == encode(joined(b, a)) &&
           encode(delta) == encode(joined(TypeParam(), delta));
  });
}

template <class State>
class CatchingUp : public testing::Test {};

using SummarisedTypes =
    testing::Types<OrSet<int>, MvRegister<std::string>, EnableWinsFlag, DisableWinsFlag, Tags, Tree,
                   Epoch<Tags>, Text, List<int>, Notebook>;
TYPED_TEST_SUITE(CatchingUp, SummarisedTypes, );

TYPED_TEST(CatchingUp, WhatIsMissingDoesAllThatTheWholeStateWould) {
  expect_for_all([](const History& history) {
    const auto [a, b, c] = Cluster<TypeParam>(history).states;
    const auto summary = decode<decltype(a.summary())>(encode(a.summary()));
    return joined(a, b.missing(summary)) == joined(a, b);
  });
}

TYPED_TEST(CatchingUp, NothingIsMissingFromAPeerThatIsUpToDate) {
  expect_for_all([](const History& history) {
    const auto [a, b, c] = Cluster<TypeParam>(history).states;
    const TypeParam delta = b.missing(joined(a, b).summary());
    if constexpr (!std::same_as<TypeParam, Epoch<Tags>>) {
      return delta == TypeParam();
    } else {
      return delta.state() == TypeParam().state();
    }
  });
}

TEST(BoundedCounterLaws, NoSubsetOfDeltasOverdrawsAnyReplica) {
  expect_for_all([](const History& history) {
    std::vector<BoundedCounter> deltas = Cluster<BoundedCounter>(history).deltas;
    std::ranges::shuffle(deltas, std::mt19937(history.size()));
    BoundedCounter state;
    return std::ranges::all_of(deltas, [&](const BoundedCounter& delta) {
      state.merge(delta);
      // Rights read as 0 when they are overdrawn, and would then add up to more than the value.
      std::uint64_t rights = 0;
      for (const ReplicaId& replica : kReplicas) rights += state.rights(replica);
      BoundedCounter topped_up = state;
      topped_up.increment("onlooker", 1000);
      return rights + 1000 == topped_up.value();
    });
  });
}

}  // namespace
}  // namespace joinery::samples
