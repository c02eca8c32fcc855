#include "check/search/independence.hpp"

#include "check/search/random_histories.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

namespace joinery::checker {
namespace {

constexpr std::uint64_t kProbes = 64;
constexpr std::size_t kProbeLength = 16;

struct Probe {
  std::shared_ptr<const History> history;
  std::vector<Answer> steps;  // After 0 events, after 1, and so on.
};

class Observations {
 public:
  explicit Observations(const Rules& rules) : rules_(rules) {}

  void check_values(const Probe& probe) {
    for (const Answer& step : probe.steps) {
      if (step.states.empty()) throw states_went_missing();
      for (std::size_t replica = 0; replica < step.states.size(); ++replica) {
        const Value value = rules_.comparable(step.values[replica]);
        const Value& known =
            values_.try_emplace({replica, step.states[replica]}, value).first->second;
        if (known != value) throw ambiguous_state(step.states[replica], known, value);
      }
    }
  }

  void check_events(const Probe& probe) {
    for (std::size_t index = 0; index + 1 < probe.steps.size(); ++index) {
      const Event& event = (*probe.history)[index];
      const std::vector<std::string>& before = probe.steps[index].states;
      const std::vector<std::string>& after = probe.steps[index + 1].states;
      for (std::size_t replica = 0; replica < after.size(); ++replica) {
        if (replica != event.replica && after[replica] != before[replica]) {
          throw changed_a_bystander(rules_.setting, event, replica);
        }
      }
      const std::string& result = after[event.replica];
      if (results_.try_emplace(cause_of(probe, index), result).first->second != result) {
        throw unrepeatable(fmt::format("from the same states, `{}` gave different ones",
                                       describe(rules_.setting, event)));
      }
    }
  }

 private:
  // All that should decide what an event does.
  static std::vector<std::string> cause_of(const Probe& probe, std::size_t index) {
    const Event& event = (*probe.history)[index];
    const std::vector<std::string>& states = probe.steps[index].states;
    std::vector<std::string> cause;
    if (event.kind == Event::Kind::deliver) cause = cause_of(probe, event.operand);
    if (event.kind == Event::Kind::sync) cause = {states[event.operand]};
    cause.push_back(fmt::format("{} {} {}", static_cast<int>(event.kind), event.replica,
                                event.kind == Event::Kind::deliver ? 0 : event.operand));
    cause.push_back(states[event.replica]);
    return cause;
  }

  const Rules& rules_;
  std::map<std::pair<std::size_t, std::string>, Value> values_;
  std::map<std::vector<std::string>, std::string> results_;
};

}  // namespace

void probe_independence(const Search& search) {
  std::vector<Probe> probes(
      kProbes, {.history = nullptr, .steps = {search.panel.answer({}, Extra::states)}});
  const auto hear = [&](std::uint64_t trial, const Question& question, Answer& answer) {
    const bool failed = answer.kind == Answer::Kind::error;  // The search will come to it in order.
    Probe& probe = probes[trial];
    probe.history = question.history;
    if (answer.has_values() && probe.steps.size() == question.length)
      probe.steps.push_back(std::move(answer));
    return !failed;
  };
  // A slow subject spends no more than a fifth of its time on this.
  search.panel.run(random_histories(search.rules, 0, kProbes, kProbeLength), Extra::states, hear,
                   share_of(search.deadline, 5));

  Observations observations(search.rules);
  for (const Probe& probe : probes) observations.check_values(probe);
  for (const Probe& probe : probes) observations.check_events(probe);
}

UnreliableStates changed_a_bystander(const Setting& setting, const Event& event,
                                     std::size_t bystander) {
  return {
      fmt::format("the state of {} differed after an event at {}. Likely causes: a wall clock or "
                  "random numbers, which differ each time that a history is replayed; or an object "
                  "that replicas share",
                  name_of(setting, bystander), name_of(setting, event.replica))};
}

UnreliableStates unrepeatable(std::string_view observation) {
  return {fmt::format(
      "{}. Likely causes: a wall clock, random numbers, or something that the states leave out",
      observation)};
}

UnreliableStates states_went_missing() { return {"some answers had none"}; }

InputError ambiguous_state(std::string_view state, const Value& one, const Value& other) {
  return InputError(fmt::format(
      "the subject reports equal states with different values: in the state {} a replica read {}, "
      "and also {}. A state must capture all of a replica; correct it, or leave \"states\" out. A "
      "wall clock or random numbers in a value also cause this",
      printable(state), shown(one), shown(other)));
}

}  // namespace joinery::checker
