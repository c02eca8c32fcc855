#pragma once

#include "simulator/homes/home_world.hpp"

#include <gtest/gtest.h>

namespace joinery::simulator {

/// A fixture for tests that tell one short story of simulated members.
class ScriptedCluster : public testing::Test {
 protected:
  ScriptedCluster() {
    world_.on_notice = [this](const Machine& machine, const std::string& text) {
      logs_[machine.name()].push_back(text);
    };
  }

  void found(const std::vector<std::string>& names,
             replication::Settings settings = {.chunk_bytes = 1}) {
    settings.peers.insert(settings.peers.end(), names.begin(), names.end());
    for (const std::string& name : names) {
      settings.name = name;
      Machine& machine = world_.add(settings);
      machine.engine_settings = engine_settings_;
      world_.start(machine);
    }
    wait();
  }

  void wait(int seconds = 3) {
    for (int round = 0; round < seconds * 10; ++round) world_.run_smoothly(100);
  }

  void wait_on_slow_links() {
    for (int round = 0; round < 20; ++round) world_.run_smoothly(100, /*exchanges=*/2);
  }

  void isolate(const std::string& name) {
    for (const Machine& other : world_.machines) cut(name, other.name());
  }
  void cut(const std::string& one, const std::string& other) {
    world_.blocked.insert({{one, other}, {other, one}});
  }
  void mend(const std::string& one, const std::string& other) {
    world_.blocked.erase({one, other});
    world_.blocked.erase({other, one});
  }
  void heal() {
    world_.blocked.clear();
    wait(10);
  }

  void set(const std::string& name, const std::string& value = "v") {
    world_.advance(5);
    world_[name].keyspace().key(0, "k").set(value);
    world_.turn(world_[name]);
  }
  void erase(const std::string& name) {
    world_.advance(5);
    world_[name].keyspace().key(0, "k").erase();
    world_.turn(world_[name]);
  }
  std::string get(const std::string& name) {
    return std::string(world_[name].keyspace().key(0, "k").text().view());
  }
  keyspace::Key key(const std::string& name, std::string_view key_name = "k") {
    world_.advance(5);
    return world_[name].keyspace().key(0, key_name);
  }

  std::size_t tombstones(const std::string& name) {
    return world_[name].keyspace().statistics().tombstones;
  }

  void finish_checkpoint(const std::string& name) {
    while (!world_[name].advance_checkpoint()) world_[name].sync();
  }
  void restart(const std::string& name) {
    world_.crash(world_[name]);
    world_.start(world_[name]);
  }

  replication::PeerStatus status(const std::string& at, const std::string& of) {
    for (replication::PeerStatus& each : world_[at].replica().peer_statuses()) {
      if (each.peer.name == of) return each;
    }
    throw std::logic_error(of + " is not a peer");
  }

  /// How many lines of the member's log have this in them.
  std::ptrdiff_t logged(const std::string& name, std::string_view text) {
    return std::ranges::count_if(
        logs_[name], [&](const std::string& line) { return line.find(text) != std::string::npos; });
  }

  engine::Settings engine_settings_;  ///< For the founders.
  std::map<std::string, std::vector<std::string>> logs_;
  HomeWorld world_;
};

}  // namespace joinery::simulator
