#pragma once

#include "simulator/machine.hpp"

#include <list>

namespace joinery::simulator {

/// A client's command on one key, and what became of it.
struct Operation {
  enum class State : std::uint8_t {
    open,
    answered,
    refused,  ///< With `TRYAGAIN`.
    unknown,  ///< Its connection has closed.
  };

  std::string key;  ///< In database 0.
  /// Is called at the member that runs it.
  std::function<std::string(Machine&, keyspace::Key&)> run;
  /// Is called at the client's member.
  std::function<void(Machine&, const Operation&)> on_answer;

  State state = State::open;
  std::size_t runs = 0;
  std::string reply;
};

/// What the server does for clients, on all the machines: it routes each operation, carries it
/// through a tunnel, and holds its reply until that may leave. Only numbers go through a circuit.
class Front {
 public:
  std::shared_ptr<Operation> submit(Machine& machine, Operation operation);

  /// Call it after each of the machine's turns.
  void work(Machine& machine);
  /// Its connections are gone.
  void reset(Machine& machine);

  /// How many are under way.
  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
  std::uint64_t tunnelled = 0;

 private:
  using Circuit = std::shared_ptr<replication::Circuit>;

  // An operation at one member: its client's, or one that it has been sent to.
  struct Job {
    Machine* machine;
    std::optional<std::size_t> number;
    Circuit from;
    Circuit to;
    bool has_reply = false;
    Position extent = 0;
    keyspace::Ticket ticket;
  };

  bool advance(Job& job);
  bool start(Job& job);
  bool finish(Job& job, Operation::State state);

  std::vector<std::shared_ptr<Operation>> operations_;
  std::list<Job> jobs_;
};

}  // namespace joinery::simulator
