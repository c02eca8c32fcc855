#include "check/search/local_graph.hpp"

#include "check/search/independence.hpp"
#include "check/search/parallel.hpp"

namespace joinery::checker {

std::vector<Id> LocalGraph::start(const Answer& answer) {
  if (answer.states.empty()) throw states_went_missing();
  std::vector<Id> system;
  system.reserve(answer.states.size());
  for (std::size_t replica = 0; replica < answer.states.size(); ++replica) {
    system.push_back(number_node(number_state(replica, answer), 0, 0));
  }
  return system;
}

bool LocalGraph::claim_question(std::span<const Id> system, const Event& event) {
  return at(system).state_results.try_emplace(state_key(system, event), kUnknown).second;
}

void LocalGraph::learn(std::span<const Id> system, const Event& event, const Answer& answer) {
  if (answer.is_timed && !is_timed_) throw ReadsTheClock();
  Id& result = at(system).state_results.at(state_key(system, event)) = kUnsupported;
  if (!answer.has_values()) return;
  if (answer.states.empty()) throw states_went_missing();
  for (std::size_t replica = 0; replica < system.size(); ++replica) {
    const std::string_view before = states_[nodes_[system[replica]].state].substr(1);
    if (replica != event.replica && answer.states[replica] != before) {
      throw changed_a_bystander(rules_.setting, event, replica);
    }
  }
  result = number_state(event.replica, answer);
}

Id LocalGraph::result(std::span<const Id> system, const Event& event) {
  const auto [entry, is_new] =
      at(system).node_results.try_emplace(node_key(system, event), kUnsupported);
  if (is_new) {
    const Id state = at(system).state_results.at(state_key(system, event));
    const int updates =
        nodes_[system[event.replica]].updates + (event.kind == Event::Kind::update ? 1 : 0);
    if (state != kUnsupported)
      entry->second = number_node(state, view_after(system, event), updates);
  }
  return entry->second;
}

void LocalGraph::judge_new_nodes(std::size_t jobs) {
  const std::size_t first = std::exchange(judged_, nodes_.size());
  const std::size_t count = nodes_.size() - first;
  if (!rules_.applies_spec() || count == 0) return;
  in_parallel(jobs, [&](std::size_t job) {
    for (std::size_t i = count * job / jobs; i < count * (job + 1) / jobs; ++i) {
      Node& node = nodes_[first + i];
      const Knowledge knowledge = views_.knowledge({&node.view, 1});
      const Allowed allowed = rules_.allowed(knowledge, knowledge.seen[0]);
      node.breaks_spec = !admits(allowed, Value::from_canonical(std::string(values_[node.value])));
    }
  });
}

void LocalGraph::name_deliveries(std::vector<Id> system, History& history) const {
  std::vector<Id> made(history.size(), kUnknown);  // The write that each event made.
  for (std::size_t index = 0; index < history.size(); ++index) {
    const Event event = history[index];
    if (event.kind == Event::Kind::deliver) {
      history[index].operand =
          static_cast<Id>(std::ranges::find(made, event.operand) - made.begin());
    }
    if (index + 1 == history.size()) break;
    const Id before = std::exchange(system[event.replica], known_result(system, event));
    if (event.kind == Event::Kind::update) {
      made[index] = views_.added(nodes_[before].view, nodes_[system[event.replica]].view);
    }
  }
}

std::size_t LocalGraph::bytes() const {
  std::size_t total = views_.bytes() + states_.bytes() + values_.bytes() +
                      bytes_of(value_of_state_) + bytes_of(nodes_) + bytes_of(node_numbers_);
  for (const Moment& moment : moments_)
    total +=
        bytes_of(moment.deltas) + bytes_of(moment.state_results) + bytes_of(moment.node_results);
  return total;
}

std::uint64_t LocalGraph::state_key(std::span<const Id> system, const Event& event) const {
  Id operand = event.operand;
  if (event.kind == Event::Kind::sync) operand = nodes_[system[event.operand]].state;
  if (event.kind == Event::Kind::deliver) operand = views_.write(event.operand).delta;
  return key(nodes_[system[event.replica]].state, event.kind, operand);
}

Id LocalGraph::number_state(std::size_t replica, const Answer& answer) {
  const Id state = states_.number(static_cast<char>(replica) + answer.states[replica]);
  const Value value = rules_.comparable(answer.values[replica]);
  if (state == value_of_state_.size()) value_of_state_.push_back(values_.number(value.text()));
  if (const std::string_view known = values_[value_of_state_[state]]; known != value.text()) {
    throw ambiguous_state(answer.states[replica], Value::from_canonical(std::string(known)), value);
  }
  return state;
}

Id LocalGraph::number_node(Id state, Id view, int updates) {
  const auto [entry, is_new] =
      node_numbers_.try_emplace(paired(state, view), static_cast<Id>(nodes_.size()));
  if (is_new) {
    nodes_.push_back({.state = state,
                      .view = view,
                      .value = value_of_state_[state],
                      .updates = static_cast<std::uint8_t>(updates)});
  }
  return entry->second;
}

Id LocalGraph::view_after(std::span<const Id> system, const Event& event) {
  const Node& node = nodes_[system[event.replica]];
  switch (event.kind) {
    case Event::Kind::sync:
      return views_.after_sync(node.view, nodes_[system[event.operand]].view);
    case Event::Kind::deliver:
      return views_.after_delivery(node.view, event.operand);
    case Event::Kind::restart:
    case Event::Kind::clock:
      return node.view;
    case Event::Kind::update:
      break;
  }
  Views::Made write{.origin = event.replica, .update = event.operand, .past = node.view};
  if (rules_.delivery != Delivery::state) {
    const auto [entry, is_new] =
        at(system).deltas.try_emplace(paired(node.state, event.operand), deltas_);
    deltas_ += is_new ? 1 : 0;
    write.delta = entry->second;
  }
  return views_.after_write(write);
}

}  // namespace joinery::checker
