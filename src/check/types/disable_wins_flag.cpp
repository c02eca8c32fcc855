#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

// True if one enable had seen every disable, and false if some disable was seen by no enable. In
// between, each disable was undone by a different enable, and both readings are in use.
Allowed disable_wins_flag_spec(const Seen& seen) {
  const Seen enables = seen.named("enable");
  const Seen disables = seen.named("disable");
  if (enables.empty() || !disables.unseen_by(enables).empty())
    return exactly(Value::boolean(false));
  const auto saw_all = [&](auto enable) {
    return seen.before(enable).named("disable") == disables;
  };
  if (!enables.where(saw_all).empty()) return exactly(Value::boolean(true));
  return OneOf{{Value::boolean(false), Value::boolean(true)}};
}

class DisableWinsFlagReplica final : public LibraryReplica<DisableWinsFlag> {
 public:
  using LibraryReplica::LibraryReplica;

  DisableWinsFlag apply(const std::string& name, const std::vector<Value>& /*arguments*/) override {
    return name == "enable" ? state_.enable(self()) : state_.disable(self());
  }
  [[nodiscard]] Value read() const override { return Value::boolean(state_.value()); }
};

}  // namespace

Type disable_wins_flag_type() {
  return {.name = "disable-wins-flag",
          .updates = {{"enable", {}}, {"disable", {}}},
          .default_ops = R"([["enable"], ["disable"]])",
          .spec = disable_wins_flag_spec,
          .bound = flag_bound,
          .make = make_replica<DisableWinsFlagReplica>};
}

}  // namespace joinery::checker
