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
  History history;
  std::vector<Answer> steps;  // After 0 events, after 1, and so on.
};

class Observations {
 public:
  Observations(const Rules& rules, bool is_timed) : rules_(rules), is_timed_(is_timed) {}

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
      const Event& event = probe.history[index];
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
  [[nodiscard]] std::vector<std::string> cause_of(const Probe& probe, std::size_t index) const {
    const Event& event = probe.history[index];
    const std::vector<std::string>& states = probe.steps[index].states;
    std::vector<std::string> cause;
    if (event.kind == Event::Kind::deliver) cause = cause_of(probe, event.operand);
    if (event.kind == Event::Kind::sync) cause = {states[event.operand]};
    cause.push_back(fmt::format("{} {} {}", static_cast<int>(event.kind), event.replica,
                                event.kind == Event::Kind::deliver ? 0 : event.operand));
    cause.push_back(states[event.replica]);
    if (is_timed_) {
      cause.push_back(std::to_string(std::ranges::count(std::span(probe.history).first(index),
                                                        Event::Kind::update, &Event::kind)));
    }
    return cause;
  }

  const Rules& rules_;
  bool is_timed_;
  std::map<std::pair<std::size_t, std::string>, Value> values_;
  std::map<std::vector<std::string>, std::string> results_;
};

}  // namespace

bool probe_independence(const Search& search) {
  std::vector<Probe> probes(kProbes, {.steps = {search.panel.answer({}, Extra::states)}});
  std::atomic<bool> is_timed = false;
  const auto hear = [&](const Panel::Heard& heard) {
    if (heard.answer.is_timed) is_timed = true;
    // The search will come to an error in order.
    if (!heard.answer.has_values()) return heard.answer.kind != Answer::Kind::error;
    Probe& probe = probes[heard.trial];
    probe.history = heard.trace.events();
    if (!probe.history.empty()) probe.steps.push_back(std::move(heard.answer));
    return true;
  };
  // A slow subject spends no more than a fifth of its time on this.
  search.panel.run(random_histories(search, 0, kProbes, kProbeLength), Extra::states, hear,
                   share_of(search.deadline, 5));

  Observations observations(search.rules, is_timed);
  for (const Probe& probe : probes) observations.check_values(probe);
  for (const Probe& probe : probes) observations.check_events(probe);
  return is_timed;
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
