// OrSet beside std::unordered_set. Each benchmark reports seconds per element as `each`.

#include <joinery/encoding.hpp>
#include <joinery/epoch_counter.hpp>
#include <joinery/or_set.hpp>

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <string>
#include <unordered_set>
#include <vector>

namespace {

using joinery::OrSet;
using std::unordered_set;
using Number = std::uint64_t;
using Text = std::string;

const joinery::ReplicaId kSelf = "paris";

// Random numbers, or their 12 to 13 digits after "k:".
template <class T>
std::vector<T> elements(const benchmark::State& state, unsigned seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<T> made(static_cast<std::size_t>(state.range()));
  for (T& element : made) {
    if constexpr (std::same_as<T, Text>) {
      element = "k:" + std::to_string(random() >> 21U);
    } else {
      element = random();
    }
  }
  return made;
}

// A new order each round, so that the processor cannot learn the branches of a small set.
template <class T>
void reorder(std::vector<T>& values) {
  static std::mt19937_64 random(2);
  std::ranges::shuffle(values, random);
}

template <class T>
auto add(OrSet<T>& set, const T& element) {
  return set.add(kSelf, element);
}
template <class T>
auto add(unordered_set<T>& set, const T& element) {
  return set.insert(element);
}
template <class T>
auto take_out(OrSet<T>& set, const T& element) {
  return set.remove(element);
}
template <class T>
auto take_out(unordered_set<T>& set, const T& element) {
  return set.erase(element);
}

template <class Set, class T>
Set filled(const std::vector<T>& values) {
  Set set;
  for (const T& value : values) add(set, value);
  return set;
}

// Times `work` on each item, and keeps its result from being optimised away.
void time_each(benchmark::State& state, const auto& items, auto work) {
  const auto start = std::chrono::steady_clock::now();
  for (const auto& item : items) {
    auto result = work(item);
    benchmark::DoNotOptimize(result);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  state.SetIterationTime(elapsed.count());
  state.counters["each"] = benchmark::Counter(
      static_cast<double>(items.size()),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

template <class Set, class T>
void adding(benchmark::State& state) {
  std::vector<T> values = elements<T>(state);
  for ([[maybe_unused]] auto round : state) {
    reorder(values);
    Set set;
    time_each(state, values, [&](const T& value) { return add(set, value); });
  }
}

template <class Set, class T>
void removing(benchmark::State& state) {
  std::vector<T> values = elements<T>(state);
  for ([[maybe_unused]] auto round : state) {
    Set set = filled<Set>(values);
    reorder(values);
    time_each(state, values, [&](const T& value) { return take_out(set, value); });
  }
}

// Half of the lookups find their element.
template <class Set, class T>
void looking_up(benchmark::State& state) {
  std::vector<T> values = elements<T>(state);
  const Set set = filled<Set>(values);
  std::ranges::copy(elements<T>(state, 3), std::back_inserter(values));
  for ([[maybe_unused]] auto round : state) {
    reorder(values);
    time_each(state, values, [&](const T& value) { return set.contains(value); });
  }
}

// The deltas of adding every element, or of then removing each, in the order in which they were
// made.
template <class T, bool kRemoves>
void merging(benchmark::State& state) {
  std::vector<T> values = elements<T>(state);
  for ([[maybe_unused]] auto round : state) {
    OrSet<T> origin = kRemoves ? filled<OrSet<T>>(values) : OrSet<T>();
    OrSet<T> set = origin;
    reorder(values);
    std::vector<OrSet<T>> deltas;
    deltas.reserve(values.size());
    for (const T& value : values) {
      deltas.push_back(kRemoves ? origin.remove(value) : add(origin, value));
    }
    time_each(state, deltas, [&](const OrSet<T>& delta) { return set.merge(delta); });
  }
}

std::size_t heap_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

template <class Set, class T>
void memory(benchmark::State& state) {
  const std::vector<T> values = elements<T>(state);
  for ([[maybe_unused]] auto round : state) {
    const std::size_t before = heap_in_use();
    const Set set = filled<Set>(values);
    state.counters["each"] =
        static_cast<double>(heap_in_use() - before) / static_cast<double>(set.size());
  }
}

void counter_delta(benchmark::State& state) {
  joinery::EpochCounter counter;
  counter.reset();
  for ([[maybe_unused]] auto round : state) {
    const auto delta = counter.update(&joinery::GCounter::increment, kSelf, 1'000'000);
    state.counters["each"] = static_cast<double>(joinery::encode(delta).size());
  }
}

template <class T>
bool register_all(const std::string& element) {
  const auto sized = [&](const std::string& name, void (*run)(benchmark::State&)) {
    return benchmark::RegisterBenchmark((name + "/" + element).c_str(), run)
        ->Arg(1000)
        ->Arg(1'000'000);
  };
  sized("add/joinery", adding<OrSet<T>, T>)->UseManualTime();
  sized("add/std", adding<unordered_set<T>, T>)->UseManualTime();
  sized("remove/joinery", removing<OrSet<T>, T>)->UseManualTime();
  sized("remove/std", removing<unordered_set<T>, T>)->UseManualTime();
  sized("lookup/joinery", looking_up<OrSet<T>, T>)->UseManualTime();
  sized("lookup/std", looking_up<unordered_set<T>, T>)->UseManualTime();
  sized("merge-add/joinery", merging<T, false>)->UseManualTime();
  sized("merge-remove/joinery", merging<T, true>)->UseManualTime();
  sized("memory/joinery", memory<OrSet<T>, T>)->Iterations(1);
  sized("memory/std", memory<unordered_set<T>, T>)->Iterations(1);
  return true;
}

const bool kRegistered = register_all<Number>("integer") && register_all<Text>("string");
BENCHMARK(counter_delta)->Iterations(1);

}  // namespace
