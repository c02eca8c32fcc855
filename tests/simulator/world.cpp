#include "simulator/world.hpp"

#include <ranges>

namespace joinery::simulator {
namespace {

// Messages in flight on one pipe. It is small, so that back-pressure is the rule.
constexpr std::size_t kWindow = 6;

}  // namespace

Machine& World::operator[](const std::string& name) {
  return *std::ranges::find(machines, name, &Machine::name);
}

// That end is the sender of the pipe with its number.
void World::close(Connection& connection, std::size_t end, const std::string& cause) {
  Pipe& out = connection.pipes.at(end);
  if (out.sender != nullptr) out.from->replica().close(*out.sender, cause);
  out.sender = connection.pipes.at(1 - end).receiver = nullptr;
}

void World::close_links(Machine& machine) {
  for (Connection& connection : connections) {
    for (const std::size_t end : {0U, 1U}) {
      if (connection.pipes.at(end).from == &machine) close(connection, end, "");
    }
  }
  if (broker) broker->disconnect(machine);
}

void World::crash(Machine& machine) {
  close_links(machine);
  machine.crash();
  machine.is_frozen = false;
}

void World::fail_disk(Machine& machine) {
  if (machine.disk.failure()) return;
  machine.disk.fail();
  if (!machine.engine().poll_disk()) throw std::logic_error("a disk's failure goes unnoticed");
  close_links(machine);
  machine.engine().recover();
}

void World::reset(Connection& connection) {
  for (const std::size_t end : {0U, 1U}) close(connection, end, "reset");
}

void World::advance(Milliseconds time) {
  now_ += time;
  for (Machine& machine : machines) {
    if (machine.is_up() && !machine.is_frozen) machine.set_time(now_);
  }
  std::erase_if(connections, [](const Connection& connection) {
    return connection.pipes[0].sender == nullptr && connection.pipes[1].sender == nullptr;
  });
}

void World::turn(Machine& machine) {
  if (!machine.is_up() || machine.is_frozen) return;
  machine.step();
  on_step(machine);
  if (broker) broker->collect(machine);
  for (Connection& connection : connections) {
    for (const std::size_t end : {0U, 1U}) {
      Pipe& pipe = connection.pipes.at(end);
      if (pipe.from != &machine || pipe.sender == nullptr) continue;
      while (pipe.in_flight.size() < kWindow || pipe.sender->is_over()) {
        std::optional<std::string> message = pipe.sender->next_message();
        if (!message) break;
        pipe.in_flight.push_back(std::move(*message));
      }
      if (pipe.sender->is_over()) close(connection, end, "");
    }
  }
  for (const replication::Notice& notice : machine.engine().take_notices())
    on_notice(machine, notice.text);
}

void World::dial(Machine& from, Machine& to) {
  if (from.is_frozen || (to.is_frozen && !broker)) return;
  if (broker) {
    is_cut_off(from) || from.disk.failure() ? broker->disconnect(from) : broker->connect(from);
    return;
  }
  if (&from == &to || !from.can_link() || !to.can_link() || from.is_halted()) return;
  if (is_blocked(from, to) || is_blocked(to, from) || from.replica().has_link_to(to.name())) return;
  const auto is_dialing = [&](const Connection& connection) {
    const Pipe& out = connection.pipes[0];
    return out.from == &from && out.to == &to && out.sender != nullptr && !out.sender->is_silent();
  };
  if (std::ranges::any_of(connections, is_dialing)) return;
  replication::Link* dialer = &from.replica().open(to.name());
  replication::Link* listener = &to.replica().open("");
  connections.push_back({{Pipe{&from, &to, dialer, listener}, Pipe{&to, &from, listener, dialer}}});
}

bool World::deliver(Pipe& pipe) const {
  if (is_blocked(*pipe.from, *pipe.to) || pipe.to->is_frozen) return false;
  if (pipe.receiver != nullptr && !pipe.receiver->is_receptive()) return false;
  if (pipe.in_flight.empty()) {
    if (pipe.sender == nullptr && pipe.receiver != nullptr) pipe.receiver->end("closed");
    return false;
  }
  if (pipe.receiver != nullptr) pipe.receiver->receive(pipe.in_flight.front());
  pipe.in_flight.pop_front();
  return true;
}

int World::deliver_all() {
  int delivered = 0;
  for (Machine& machine : machines) {
    if (machine.is_frozen) continue;
    if (broker && broker->exchange(machine) > 0) ++delivered;
    if (machine.is_up() && machine.replica().has_arrivals()) ++delivered;  // It needs more turns.
  }
  for (Connection& connection : connections) {
    for (Pipe& pipe : connection.pipes) {
      while (deliver(pipe)) ++delivered;
    }
  }
  return delivered;
}

void World::run_smoothly(Milliseconds time, int exchanges) {
  advance(time);
  for (Machine& from : machines) {
    for (Machine& to : machines | std::views::take(broker ? 1 : machines.size())) dial(from, to);
  }
  for (int round = 0, delivered = 1; round < exchanges && (delivered > 0 || round < 2); ++round) {
    for (Machine& machine : machines) {
      if (machine.is_up() && !machine.is_frozen) machine.sync();
      turn(machine);
    }
    delivered = deliver_all();
  }
}

}  // namespace joinery::simulator
