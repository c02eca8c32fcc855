// Usage: simulate FIRST_SEED [COUNT]
// Runs that many seeds, and stops at the first that fails. With no count, it tells that seed's
// story. Or: simulate --fleet MEMBERS

#include "keyspace/invariant.hpp"
#include "simulator/fleet.hpp"
#include "simulator/simulation.hpp"

int main(int argc, char** argv) try {
  using joinery::simulator::Simulation;
  if (argc < 2 || argc > 3) throw std::invalid_argument("usage: simulate FIRST_SEED [COUNT]");
  if (argc == 3 && argv[1] == std::string_view("--fleet")) {
    joinery::simulator::measure_fleet(std::stoull(argv[2]));
    return 0;
  }
  joinery::on_broken_invariant(
      [](std::string_view description) { throw std::logic_error(std::string(description)); });
  const std::uint64_t first = std::stoull(argv[1]);
  const std::uint64_t count = argc == 3 ? std::stoull(argv[2]) : 1;
  joinery::simulator::Tally tally;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    try {
      Simulation(seed, /*is_traced=*/argc == 2, tally).run();
    } catch (const std::exception& failure) {
      fmt::print("seed {0} fails: {1}\nTo replay it: {2} {0}\n", seed, failure.what(), argv[0]);
      return 1;
    }
  }
  fmt::print("{} seeds hold, with\n", count);
  for (const auto& [kind, times] : tally) fmt::print("{:>12} {}\n", times, kind);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
