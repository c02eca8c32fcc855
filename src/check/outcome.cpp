#include "check/outcome.hpp"

#include "check/message.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

std::string properties_of(const Rules& rules) {
  return rules.applies_spec() ? fmt::format("convergence and the {} spec{}", rules.type->name,
                                            rules.no_interleaving ? " with no interleaving" : "")
                              : "convergence";
}

std::string scope_of(const Rules& rules) {
  std::vector<std::string> ops;
  for (const Update& update : rules.setting.updates) ops.push_back(update_json(update));
  return fmt::format("{}, {} delivery{}{}, updates {}",
                     counted(rules.setting.replicas.size(), "replica"), name_of(rules.delivery),
                     rules.restarts ? ", restarts" : "", rules.skew ? ", skewed clocks" : "",
                     printable(fmt::to_string(fmt::join(ops, " ")), 300));
}

std::string stopped_by(Limit limit, const CheckOptions& options) {
  if (limit == Limit::memory)
    return fmt::format("; the memory bound of {} MiB stopped it there", options.memory);
  if (limit == Limit::time) return "; time ran out there";
  return limit == Limit::interrupt ? "; interrupted there" : "";
}

std::string exhaustive_line(const Coverage& mode) {
  return fmt::format("every history of up to {} ({})", counted(mode.depth, "event"),
                     mode.pruned
                         ? "every event from each of " + counted(mode.states, "distinct state")
                         : counted(mode.states, "history", "histories"));
}

std::string coverage_lines(const Coverage& mode, const CheckOptions& options) {
  std::string text = fmt::format("With {}, {} held in\n  {}{}\n", scope_of(*mode.rules),
                                 properties_of(*mode.rules), exhaustive_line(mode),
                                 stopped_by(mode.exhaustive_limit, options));
  if (options.runs != 0) {
    text += fmt::format("  {} of up to {} events (seed {}){}\n",
                        counted(mode.runs, "random history", "random histories"), kMaxHistory,
                        options.seed, stopped_by(mode.random_limit, options));
  }
  if (mode.skipped > 0) {
    text += fmt::format("  except {} that the subject does not support{}\n",
                        counted(mode.skipped, "history", "histories"),
                        mode.pruned ? ", and those that continue or resemble them" : "");
  }
  for (const std::string& note : mode.notes) text += fmt::format("  {}.\n", note);
  return text;
}

// Each event, and what it made its replica read; and any other replica that changed with it.
std::string history_lines(const Setting& setting, const Counterexample& found) {
  const History& events = found.failure.events();
  if (events.empty()) return "  (before any event)\n";
  std::size_t width = 0;
  for (const Event& event : events) width = std::max(width, width_of(describe(setting, event)));
  std::string text;
  for (std::size_t index = 0; index < events.size(); ++index) {
    const Answer& step = found.steps[index];
    std::vector<std::string> reads;
    for (std::size_t replica = 0; replica < step.values.size(); ++replica) {
      const bool changed = index > 0 && found.steps[index - 1].has_values() &&
                           found.steps[index - 1].values[replica] != step.values[replica];
      if (replica != events[index].replica && !changed) continue;
      reads.push_back(
          fmt::format("{} reads {}", name_of(setting, replica), shown(step.values[replica], 80)));
    }
    if (events[index].has_further) reads.emplace_back("and makes a further delta");
    if (!step.has_values()) reads = {step.kind == Answer::Kind::error ? "fails" : "unsupported"};
    text += fmt::format("  {:>3}  {:{}}   {}\n", fmt::format("#{}", index),
                        describe(setting, events[index]), width, fmt::join(reads, ", "));
  }
  return text;
}

std::string quality_line(const Counterexample& found, const Coverage& mode,
                         const CheckOptions& options) {
  using Quality = Counterexample::Quality;
  if (found.quality == Quality::given || found.failure.events().empty()) return "";
  if (found.quality == Quality::shortest) {
    return fmt::format("No shorter history fails, with {}.\n", scope_of(*mode.rules));
  }
  return fmt::format(
      "Shrunk from random history {} of seed {}, until {}.\n"
      "A shorter one may exist, but none of up to {} fails, with {}.\n",
      mode.runs + 1, options.seed,
      found.quality == Quality::shrunk ? "no event could go" : "time ran out",
      counted(mode.depth, "event"), scope_of(*mode.rules));
}

std::string diagnosis_json(const Outcome& outcome) {
  std::vector<std::string> findings;
  const std::vector<std::string> messages = outcome.diagnosis();
  for (std::size_t index = 0; index < messages.size(); ++index) {
    const Finding& finding = outcome.counterexample.value().diagnosis[index];
    std::vector<std::string> reads;
    reads.reserve(finding.reads.size());
    for (const Finding::Read& read : finding.reads) {
      reads.push_back(fmt::format(R"({{"scenario": {}, "replica": {}, "value": {}}})",
                                  scenario_json(*read.setting, read.events),
                                  read.setting->replicas[read.replica].text(), read.value.text()));
    }
    findings.push_back(fmt::format(R"({{"cause": "{}", "message": {}, "reads": [{}]}})",
                                   finding.cause, Value::string(messages[index]).text(),
                                   fmt::join(reads, ", ")));
  }
  return fmt::format("[{}]", fmt::join(findings, ", "));
}

// Why it tried too little to pass; empty if it tried enough.
std::string_view shortfall(const Outcome& outcome) {
  constexpr std::uint64_t kFewRuns = 10;
  if (!outcome.started) return "it stopped before the subject had started";
  const CheckOptions& options = outcome.plan->options;
  for (const Coverage& mode : outcome.modes) {
    const bool was_cut = mode.exhaustive_limit != Limit::none;
    if (outcome.plan->replay) return was_cut ? "it stopped before the end of the scenario" : "";
    if (was_cut && mode.depth == 0)
      return "it stopped before every history of even one event was tried";
    if (mode.runs == 0 && options.runs > 0U)
      return "it stopped before any of the random histories was finished";
    // It takes two events for an update to reach another replica.
    if (mode.depth >= 2 || mode.runs >= kFewRuns) continue;
    if (mode.random_limit != Limit::none) return "it stopped after too few random histories";
    if (was_cut && options.runs.value_or(0) == 0)
      return "it stopped before every history of two events was tried";
  }
  return "";
}

}  // namespace

unsigned Outcome::depth() const {
  if (!counterexample && modes.size() < plan->modes.size()) return 0;
  return std::ranges::min(modes, {}, &Coverage::depth).depth;
}

std::uint64_t Outcome::total(std::uint64_t Coverage::* count) const {
  std::uint64_t sum = 0;
  for (const Coverage& mode : modes) sum += mode.*count;
  return sum;
}

bool Outcome::exhaustive() const {
  return std::ranges::all_of(modes, [](const Coverage& mode) {
    return mode.exhaustive_limit == Limit::none && mode.random_limit == Limit::none;
  });
}

bool Outcome::unfinished() const {
  if (counterexample) return false;
  if (!shortfall(*this).empty()) return true;
  const Coverage& last = modes.back();
  return modes.size() < plan->modes.size() || last.exhaustive_limit == Limit::interrupt ||
         last.random_limit == Limit::interrupt ||
         (!plan->replay && depth() < plan->options.depth.value_or(0));
}

std::string Outcome::scenario() const {
  return counterexample
             ? scenario_json(modes.back().rules->setting, counterexample->failure.events())
             : "";
}

std::string Outcome::message() const {
  if (counterexample) return counterexample->failure.message;
  if (const std::string_view why = shortfall(*this); !why.empty()) return std::string(why);
  if (plan->replay) {
    return fmt::format("{} held after each of the scenario's {}",
                       properties_of(plan->modes.front()), counted(plan->replay->size(), "event"));
  }
  std::string text = fmt::format("no fault in any history of up to {}", counted(depth(), "event"));
  if (const std::uint64_t runs = total(&Coverage::runs); runs > 0) {
    text += ", nor in " + counted(runs, "longer random one");
  }
  if (const std::uint64_t skipped = total(&Coverage::skipped); skipped > 0) {
    text += fmt::format("; {} skipped as unsupported", counted(skipped, "history", "histories"));
  }
  if (std::ranges::count(modes, Limit::memory, &Coverage::exhaustive_limit) > 0) {
    text += "; the memory bound was reached";
  }
  return text;
}

std::vector<std::string> Outcome::diagnosis() const {
  std::vector<std::string> texts;
  if (!counterexample) return texts;
  const History& events = counterexample->failure.events();
  for (const Finding& finding : counterexample->diagnosis) {
    texts.push_back(fmt::format("{}\n  {}\n  {}", finding.claim,
                                finding.in_words(finding.reads.front(), events),
                                finding.in_words(finding.reads.back(), events)));
  }
  return texts;
}

std::string Outcome::report() const {
  if (counterexample) {
    const Failure& failure = counterexample->failure;
    std::string why;
    for (const std::string& finding : diagnosis()) why += "Why: " + finding + "\n\n";
    return fmt::format("FAIL ({}) in {}\n\n{}\n{}\n\n{}{}", name_of(failure.property),
                       counted(failure.events().size(), "event"),
                       history_lines(modes.back().rules->setting, *counterexample), failure.message,
                       why, quality_line(*counterexample, modes.back(), plan->options));
  }
  std::string text = fmt::format("{}: {}\n", unfinished() ? "UNFINISHED" : "PASS", message());
  if (plan->replay || !started) return text;
  for (const Coverage& mode : modes) text += "\n" + coverage_lines(mode, plan->options);
  return text + "\nOther histories, updates and numbers of replicas were not tried.\n";
}

std::string Outcome::json() const {
  const Value property =
      counterexample ? Value::string(name_of(counterexample->failure.property)) : Value();
  return fmt::format(
      R"({{"ok": {}, "property": {}, "message": {}, "scenario": {}, "depth": {}, "states": {}, )"
      R"("exhaustive": {}, "runs": {}, "skipped": {}, "diagnosis": {}}})",
      !counterexample && shortfall(*this).empty(), property.text(), Value::string(message()).text(),
      counterexample ? scenario() : "null", depth(), total(&Coverage::states), exhaustive(),
      total(&Coverage::runs), total(&Coverage::skipped), diagnosis_json(*this));
}

}  // namespace joinery::checker
