// Usage: simulate [--homes] FIRST_SEED [COUNT]
// Runs that many seeds, and stops at the first that fails. With no count, it tells that seed's
// story. Or: simulate --fleet MEMBERS

#include "keyspace/invariant.hpp"
#include "simulator/fleet.hpp"
#include "simulator/homes/home_simulation.hpp"
#include "simulator/simulation.hpp"

int main(int argc, char** argv) try {
  using namespace joinery::simulator;
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool has_homes = std::erase(words, "--homes") > 0;
  if (words.empty() || words.size() > 2)
    throw std::invalid_argument("usage: simulate [--homes] FIRST_SEED [COUNT]");
  if (words[0] == "--fleet") {
    measure_fleet(std::stoull(words.at(1)));
    return 0;
  }
  joinery::on_broken_invariant(
      [](std::string_view description) { throw std::logic_error(std::string(description)); });
  const bool is_traced = words.size() == 1;
  const std::uint64_t first = std::stoull(words[0]);
  const std::uint64_t count = is_traced ? 1 : std::stoull(words[1]);
  Tally tally;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    try {
      has_homes ? HomeSimulation(seed, is_traced, tally).run()
                : Simulation(seed, is_traced, tally).run();
    } catch (const std::exception& failure) {
      fmt::print("seed {0} fails: {1}\nTo replay it: {2}{3} {0}\n", seed, failure.what(), argv[0],
                 has_homes ? " --homes" : "");
      return 1;
    }
  }
  fmt::print("{} seeds hold, with\n", count);
  for (const auto& [kind, times] : tally) fmt::print("{:>12} {}\n", times, kind);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
