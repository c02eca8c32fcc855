#include "simulator/message_audit.hpp"

#include "simulator/violation.hpp"

namespace joinery::simulator {

std::string MessageAudit::act(Machine& machine, keyspace::Random& random) {
  replication::Replica& replica = machine.replica();
  if (random() % 3 == 0) {
    const std::uint64_t count = subscribers_[machine.ledger().run()] = random() % 3;
    replica.interests().set("topic", count);
    return fmt::format("{} subscribe", count);
  }
  Published message{machine.ledger().writer(), machine.ledger().run(),
                    machine.engine().last_batch()};
  for (const auto* site : replica.interests().sites()) {
    if (!site->subscribers.empty()) message.to.insert(site->writer);
  }
  replica.publications().publish(message.to, "topic", std::to_string(published_.size()));
  published_.push_back(std::move(message));
  return fmt::format("publish {}", published_.size() - 1);
}

std::size_t MessageAudit::deliver(Machine& machine) {
  if (!machine.is_up()) return 0;
  std::size_t count = 0;
  machine.replica().publications().deliver([&](std::string_view, std::string_view payload) {
    const std::size_t index = std::stoul(std::string(payload));
    const Published& message = published_.at(index);
    const auto fail = [&](std::string_view how) {
      throw Violation("{} gets message {} {}", machine.name(), index, how);
    };
    if (!message.to.contains(machine.ledger().writer())) fail("that was not for it");
    if (std::exchange(next_[{machine.ledger().run(), message.run}], index + 1) > index)
      fail("again, or out of order");
    if (number_in(machine.ledger().applied(), message.writer) < message.batch)
      fail("before an earlier write");
    ++count;
  });
  return count;
}

bool MessageAudit::knows_interest(Machine& machine, Machine& other) {
  std::uint64_t known = 0;
  for (const auto* site : machine.replica().interests().sites()) {
    if (site->writer == other.ledger().writer() && !site->subscribers.empty())
      known += site->subscribers.begin()->second;
  }
  return &machine == &other || known == subscribers_[other.ledger().run()];
}

}  // namespace joinery::simulator
