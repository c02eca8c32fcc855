// joinery::check: a user's C++ type as a subject.

#include <joinery/check.hpp>

#include "check/checker.hpp"
#include "check/message.hpp"
#include "check/subjects/in_process.hpp"

#include <fmt/format.h>
#include <boost/core/demangle.hpp>

#include <unordered_map>

namespace joinery {
namespace checker {
namespace {

// Those that were given. Any that are drawn are parsed when they are used.
using ParsedUpdates = std::unordered_map<const Update*, Json>;

class CandidateReplica final : public Replica {
 public:
  CandidateReplica(const detail::CandidateKind& kind, const std::string& name,
                   const ParsedUpdates& updates)
      : kind_(kind), candidate_(kind.make(name)), updates_(updates) {}

  std::any update(const Update& update) override {
    const auto parsed = updates_.find(&update);
    if (parsed != updates_.end()) return candidate_->update(parsed->second);
    return candidate_->update(Json::parse(update_json(update)));
  }
  void merge(const Replica& other) override {
    candidate_->merge(*static_cast<const CandidateReplica&>(other).candidate_);
  }
  std::any deliver(const std::any& delta) override { return candidate_->deliver(delta); }
  bool set_clock(Milliseconds since_1970) override {
    candidate_->set_clock(std::chrono::system_clock::time_point(since_1970));
    return kind_.has_clock;
  }
  void restart() override { candidate_->restart(); }
  [[nodiscard]] Value read() const override { return Value(candidate_->read()); }
  [[nodiscard]] std::optional<std::string> state() const override {
    const std::optional<Json> state = candidate_->state();
    if (!state) return std::nullopt;
    // Unlike JSON text, this keeps strings that are not UTF-8 apart.
    std::string bytes;
    Json::to_cbor(*state, bytes);
    return bytes;
  }

  [[nodiscard]] bool has_own_spec() const override { return kind_.has_own_spec; }
  [[nodiscard]] std::string violation(const Seen* seen) const override {
    if (!candidate_->keeps_invariant()) return "which breaks `invariant`";
    if (seen == nullptr) return "";
    std::vector<SeenUpdate> updates;
    for (const Seen::Item update : *seen) {
      updates.push_back(
          {.update = Json::parse(update_json({.name = update.name, .arguments = update.arguments})),
           .replica = update.replica.as_string(),
           .id = only_write(update.index),
           .past = update.past});
    }
    return candidate_->is_allowed(updates) ? "" : "which `allows` refuses for what it has seen";
  }

 private:
  const detail::CandidateKind& kind_;
  std::unique_ptr<detail::Candidate> candidate_;
  const ParsedUpdates& updates_;
};

void expect_able(const detail::CandidateKind& kind, const Rules& rules) {
  if (rules.delivery != Delivery::state && !kind.delivers) {
    throw InputError("to check deliveries, `update` must return a delta, and `deliver` take one");
  }
  if (rules.restarts && !kind.restarts)
    throw InputError("to check restarts, the type needs `restart()`");
  if (rules.skew && !kind.has_clock)
    throw InputError("to check skewed clocks, the type needs `set_clock(time_point)`");
}

std::string regression_test(const detail::CandidateKind& kind, const Outcome& outcome) {
  const std::string scenario = outcome.scenario();
  std::string fence = "json";
  while (scenario.find(')' + fence + '"') != std::string::npos) fence += '_';
  std::string type = boost::core::demangle(kind.mangled_name);
  for (constexpr std::string_view kUnnamed = "(anonymous namespace)::";
       type.find(kUnnamed) != std::string::npos;) {
    type.erase(type.find(kUnnamed), kUnnamed.size());
  }
  return fmt::format(
      "\nAs a regression test:\n\n  EXPECT_TRUE((joinery::check<{0}>({{{1}.replay = "
      "R\"{2}({3}){2}\"{4}}})));\n",
      type, outcome.plan->options.spec ? "" : ".spec = false, ", fence, scenario,
      outcome.plan->options.no_interleaving ? ", .no_interleaving = true" : "");
}

}  // namespace
}  // namespace checker

Verdict detail::check(const CandidateKind& kind, const CheckOptions& options) {
  using namespace checker;
  const Plan plan(options, Audience::anyone);
  ParsedUpdates updates;
  for (const Rules& rules : plan.modes) {
    expect_able(kind, rules);
    for (const Update& update : rules.setting.updates)
      updates[&update] = Json::parse(update_json(update));
  }
  const auto make = [&](const std::string& name) {
    return std::make_unique<CandidateReplica>(kind, name, updates);
  };
  Progress progress;
  const Outcome outcome = run_check(plan, in_process(make), progress);

  Verdict verdict{.ok = !outcome.counterexample,
                  .message = outcome.message(),
                  .scenario = outcome.scenario(),
                  .depth = outcome.depth(),
                  .states = outcome.total(&Coverage::states),
                  .exhaustive = outcome.exhaustive(),
                  .passed = !outcome.counterexample && !outcome.unfinished(),
                  .report = outcome.report(),
                  .diagnosis = outcome.diagnosis()};
  if (outcome.counterexample) {
    verdict.property = name_of(outcome.counterexample->failure.property);
    if (!plan.replay) verdict.report += regression_test(kind, outcome);
  }
  return verdict;
}

}  // namespace joinery
