#include "simulator/homes/front.hpp"

#include "simulator/violation.hpp"

namespace joinery::simulator {

using Outcome = Operation::State;

std::shared_ptr<Operation> Front::submit(Machine& machine, Operation operation) {
  operations_.push_back(std::make_shared<Operation>(std::move(operation)));
  if (advance(jobs_.emplace_back(Job{&machine, operations_.size() - 1}))) jobs_.pop_back();
  return operations_.back();
}

void Front::work(Machine& machine) {
  replication::Tunnels& tunnels = machine.replica().tunnels();
  tunnels.tell([&](const std::string&, Circuit circuit) {
    jobs_.push_back({.machine = &machine, .from = std::move(circuit)});
  });
  jobs_.remove_if([&](Job& job) { return job.machine == &machine && advance(job); });
  tunnels.flush();
}

void Front::reset(Machine& machine) {
  jobs_.remove_if(
      [&](Job& job) { return job.machine == &machine && finish(job, Outcome::unknown); });
}

// This and the next two return whether the job is over.
bool Front::advance(Job& job) {
  Machine& machine = *job.machine;
  if (job.from && job.from->is_closed()) return finish(job, Outcome::unknown);
  if (job.from && !job.number && job.from->has_input()) job.number = std::stoul(job.from->take());
  if (!job.number) return false;
  if (!job.to && !job.has_reply && start(job)) return true;

  if (job.to && !job.has_reply) {
    if (!job.to->has_input()) return job.to->is_closed() && finish(job, Outcome::unknown);
    if (job.to->take() == "-") return finish(job, Outcome::refused);
    job.has_reply = true;
    job.extent = job.from ? machine.engine().visible_extent() : 0;
  }
  if (!job.has_reply) return false;
  const keyspace::Clearance clearance = job.ticket ? *job.ticket : keyspace::Clearance::given;
  if (clearance == keyspace::Clearance::lost) return finish(job, Outcome::unknown);
  return clearance == keyspace::Clearance::given &&
         machine.engine().durable_extent() >= job.extent && finish(job, Outcome::answered);
}

bool Front::start(Job& job) {
  using To = keyspace::Route::To;
  Machine& machine = *job.machine;
  Operation& operation = *operations_.at(job.number.value());
  if (machine.engine().refusal(engine::Access::write)) return finish(job, Outcome::refused);
  const keyspace::Routes::Entry* home = machine.keyspace().routes().of(0, operation.key);
  const To to = home == nullptr ? To::anywhere : home->second.to;
  if (to == To::later || machine.keyspace().is_held(0, operation.key)) return false;
  if (to == To::elsewhere) job.to = machine.replica().tunnels().open(home->second.home);
  if (job.to) {
    job.to->write(std::to_string(job.number.value()));
    ++tunnelled;
    return false;
  }
  if (to > To::here) return finish(job, Outcome::refused);

  if (++operation.runs > 1 || operation.state == Outcome::refused)
    throw Violation("a command on {} runs twice, or after its refusal", operation.key);
  keyspace::Key key = machine.keyspace().key(0, operation.key);
  operation.reply = operation.run(machine, key);
  if (home != nullptr) job.ticket = machine.replica().homes().ticket(home->first);
  machine.engine().after_write();
  job.has_reply = true;
  job.extent = machine.engine().visible_extent();
  return false;
}

bool Front::finish(Job& job, Outcome state) {
  if (job.to) job.to->close();
  if (job.from) {
    state == Outcome::unknown ? job.from->close()
                              : job.from->write(state == Outcome::answered ? "+" : "-");
    return true;
  }
  Operation& operation = *operations_.at(job.number.value());
  operation.state = state;
  if (state == Outcome::refused && operation.runs > 0)
    throw Violation("a command on {} has run, and is refused", operation.key);
  if (state == Outcome::answered && operation.on_answer)
    operation.on_answer(*job.machine, operation);
  return true;
}

}  // namespace joinery::simulator
