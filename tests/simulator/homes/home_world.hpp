#pragma once

#include "simulator/homes/etcd.hpp"
#include "simulator/homes/front.hpp"
#include "simulator/world.hpp"

namespace joinery::simulator {

/// A world whose machines also have clients, and perhaps etcd.
class HomeWorld : public World {
 public:
  HomeWorld() {
    on_step = [this](Machine& machine) {
      if (machine.settings.has_arbiter) etcd.exchange(machine, now());
      front.work(machine);
    };
  }
  HomeWorld(const HomeWorld&) = delete;
  HomeWorld& operator=(const HomeWorld&) = delete;

  void kill(Machine& machine) {
    front.reset(machine);
    crash(machine);
  }

  void thaw(Machine& machine) {
    if (std::exchange(machine.is_frozen, false)) machine.set_time(now());
  }

  void isolate(const Machine& machine) {
    for (const Machine& other : machines)
      blocked.insert({{machine.name(), other.name()}, {other.name(), machine.name()}});
  }

  Etcd etcd;
  Front front;
};

}  // namespace joinery::simulator
