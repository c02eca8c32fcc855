#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

// An element is gone for good once a remove has seen an add of it. A remove is meant only for an
// element that the replica holds, so any other may be ignored, or may bar the element as well.
Allowed two_phase_set_spec(const Seen& seen) {
  SetBetween allowed;
  for (const Value& element : seen.named("add").arguments()) {
    const Seen adds = seen.about(element).named("add");
    const Seen removes = seen.about(element).named("remove");
    if (adds.unseen_by(removes) != adds) continue;
    (removes.empty() ? allowed.required : allowed.optional).push_back(element);
  }
  return allowed;
}

bool two_phase_set_permits(const Update& update, const Seen& seen) {
  const Seen earlier = seen.about(update.arguments[0]);
  return update.name == "add" || (!earlier.empty() && earlier.named("remove").empty());
}

class TwoPhaseSetReplica final : public LibraryReplica<TwoPhaseSet<Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  TwoPhaseSet<Value> apply(const std::string& name, const std::vector<Value>& arguments) override {
    return name == "add" ? state_.add(arguments[0]) : state_.remove(arguments[0]);
  }
  [[nodiscard]] Value read() const override { return Value::set({state_.begin(), state_.end()}); }
};

}  // namespace

Type two_phase_set_type() {
  return {.name = "two-phase-set",
          .updates = {{"add", {Argument::value}}, {"remove", {Argument::value}}},
          .default_ops = R"([["add", "x"], ["remove", "x"], ["add", "y"], ["remove", "y"]])",
          .shape = Shape::set,
          .spec = two_phase_set_spec,
          .bound = set_bound,
          .permits = two_phase_set_permits,
          .make = make_replica<TwoPhaseSetReplica>};
}

}  // namespace joinery::checker
