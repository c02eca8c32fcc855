#include "simulator/fleet.hpp"

#include "replication/hub/hub.hpp"
#include "simulator/world.hpp"

#include <fmt/core.h>

namespace joinery::simulator {
namespace {

constexpr int kWrites = 1000;
constexpr int kIdleBeats = 62;  // Enough for a status to be repeated.

class Fleet {
 public:
  explicit Fleet(std::size_t members) {
    world_.broker.emplace(SIZE_MAX);
    replication::Settings settings;
    for (std::size_t number = 0; number < members; ++number)
      settings.peers.push_back(fmt::format("m{}", number));
    for (const std::string& name : settings.peers) {
      settings.name = name;
      world_.start(world_.add(settings));
    }
    settle();
  }

  /// Each member counts once. Returns how many trips through the hub it takes until all read the
  /// sum.
  int count_everywhere() {
    for (Machine& machine : world_.machines) increment(machine);
    int trips = 0;
    for (; !std::ranges::all_of(world_.machines,
                                [&](Machine& machine) {
                                  return machine.keyspace().key(0, "n").text().view() ==
                                         std::to_string(world_.machines.size());
                                });
         ++trips) {
      for (Machine& machine : world_.machines) {
        world_.turn(machine);
        machine.sync();
        world_.turn(machine);
        world_.broker->upload(machine);
      }
      for (Machine& machine : world_.machines) world_.broker->exchange(machine);
    }
    return trips;
  }

  /// Returns how long it takes until the first knows that all hold what it does.
  Milliseconds settle() {
    const Milliseconds began = world_.now();
    do {
      world_.run_smoothly(pace().news / 4);
    } while (std::ranges::any_of(first().replica().peer_statuses(), [](const auto& peer) {
      return peer.lag_batches + peer.lead_batches > 0;
    }));
    return world_.now() - began;
  }

  double bytes_per_write() {
    const std::uint64_t before = traffic().sent;
    for (int write = 0; write < kWrites; ++write) {
      increment(first());
      world_.turn(first());
      first().sync();
      world_.turn(first());
      world_.broker->upload(first());
    }
    settle();
    return static_cast<double>(traffic().sent - before) / kWrites;
  }

  /// What one member sends and receives in a second.
  std::pair<double, double> idle_bytes() {
    world_.run_smoothly(pace().news);
    const Broker::Traffic before = traffic();
    for (int step = 0; step < 2 * kIdleBeats; ++step) world_.run_smoothly(pace().beat / 2, 2);
    const double seconds = static_cast<double>(kIdleBeats * pace().beat) / 1000;
    return {static_cast<double>(traffic().sent - before.sent) / seconds,
            static_cast<double>(traffic().received - before.received) / seconds};
  }

 private:
  static void increment(Machine& machine) { machine.keyspace().key(0, "n").add({}, {.whole = 1}); }
  Machine& first() { return world_.machines.front(); }
  Broker::Traffic traffic() { return world_.broker->traffic[first().name()]; }
  replication::hub::Pace pace() { return first().replica().hub()->pace(); }

  World world_;
};

}  // namespace

void measure_fleet(std::size_t members) {
  Fleet fleet(members);
  const int trips = fleet.count_everywhere();
  const double seconds = static_cast<double>(fleet.settle()) / 1000;
  const double per_write = fleet.bytes_per_write();
  const auto [sent, received] = fleet.idle_bytes();
  fmt::print("{} {:.2f} {:.0f} {:.1f} {:.0f}\n", trips, seconds, per_write, sent, received);
}

}  // namespace joinery::simulator
