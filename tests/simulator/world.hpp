#pragma once

#include "simulator/broker.hpp"

#include <list>

namespace joinery::simulator {

/// One direction of a connection. Like TCP, it delivers in order until it breaks.
struct Pipe {
  Machine* from;
  Machine* to;
  replication::Link* sender;    ///< Null once that end has closed.
  replication::Link* receiver;  ///< Likewise.
  std::deque<std::string> in_flight;
};

struct Connection {
  std::array<Pipe, 2> pipes;
};

/// Machines, the network between them, and time. Nothing happens unless it is asked for.
class World {
 public:
  Machine& add(replication::Settings settings) {
    settings.has_hub = broker.has_value();
    return machines.emplace_back(std::move(settings));
  }
  Machine& operator[](const std::string& name);

  void start(Machine& machine) {
    machine.start([this] { return ++runs_; }, now_);
  }

  /// The other ends of its connections are not told.
  void crash(Machine& machine);

  /// It then does what the server does: closes its links, and has the engine recover.
  void fail_disk(Machine& machine);

  void advance(Milliseconds time);
  [[nodiscard]] Milliseconds now() const { return now_; }

  /// Ends a turn of its loop: it does its background work, and sends what there is room for.
  void turn(Machine& machine);

  /// Unless this one has a link to the other already, or is dialing it.
  void dial(Machine& from, Machine& to);

  /// Hands over one message, or the news that the sender has closed. Returns whether there was any.
  bool deliver(Pipe& pipe) const;

  /// Both ends learn of it, and what was in flight is lost.
  static void reset(Connection& connection);

  /// Whether messages from one to the other are held up.
  [[nodiscard]] bool is_blocked(const Machine& from, const Machine& to) const {
    return blocked.contains({from.name(), to.name()});
  }

  /// Whether it is blocked from anyone, and so from the broker.
  [[nodiscard]] bool is_cut_off(const Machine& machine) const {
    const auto first = blocked.lower_bound({machine.name(), ""});
    return first != blocked.end() && first->first == machine.name();
  }

  /// Lets a little time pass with nothing going wrong: all who can, dial, sync, send and receive.
  void run_smoothly(Milliseconds time, int exchanges = 100);

  /// If there is one, machines use it in place of connections.
  std::optional<Broker> broker;
  std::deque<Machine> machines;
  std::list<Connection> connections;
  std::set<std::pair<std::string, std::string>> blocked;

  /// Is called when a machine has done its background work.
  std::function<void(Machine&)> on_step = [](auto&) {};

  /// Is told all that the machines log.
  std::function<void(const Machine&, const std::string&)> on_notice = [](auto&, auto&) {};

 private:
  int deliver_all();
  void close_links(Machine& machine);
  static void close(Connection& connection, std::size_t end, const std::string& cause);

  Milliseconds now_ = 0;
  replication::RunId runs_ = 0;
};

}  // namespace joinery::simulator
