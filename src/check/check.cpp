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

using ParsedUpdates = std::unordered_map<const Update*, Json>;

class CandidateReplica final : public Replica {
 public:
  CandidateReplica(std::unique_ptr<detail::Candidate> candidate, const ParsedUpdates& updates)
      : candidate_(std::move(candidate)), updates_(updates) {}

  std::any update(const Update& update) override {
    return candidate_->update(updates_.at(&update));
  }
  void merge(const Replica& other) override {
    candidate_->merge(*static_cast<const CandidateReplica&>(other).candidate_);
  }
  void deliver(const std::any& delta) override { candidate_->deliver(delta); }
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

 private:
  std::unique_ptr<detail::Candidate> candidate_;
  const ParsedUpdates& updates_;
};

void expect_able(const detail::CandidateKind& kind, const Rules& rules) {
  if (rules.delivery != Delivery::state && !kind.delivers) {
    throw InputError("to check deliveries, `update` must return a delta, and `deliver` take one");
  }
  if (rules.restarts && !kind.restarts)
    throw InputError("to check restarts, the type needs `restart()`");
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
      "R\"{2}({3}){2}\"}})));\n",
      type, outcome.plan->options.spec ? "" : ".spec = false, ", fence, scenario);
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
    return std::make_unique<CandidateReplica>(kind.make(name), updates);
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
                  .report = outcome.report()};
  if (outcome.counterexample) {
    verdict.property = name_of(outcome.counterexample->failure.property);
    if (!plan.replay) verdict.report += regression_test(kind, outcome);
  }
  return verdict;
}

}  // namespace joinery
