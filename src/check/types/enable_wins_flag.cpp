#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

Allowed enable_wins_flag_spec(const Seen& seen) {
  return exactly(Value::boolean(!seen.named("enable").unseen_by(seen.named("disable")).empty()));
}

class EnableWinsFlagReplica final : public LibraryReplica<EnableWinsFlag> {
 public:
  using LibraryReplica::LibraryReplica;

  EnableWinsFlag apply(const std::string& name, const std::vector<Value>& /*arguments*/) override {
    return name == "enable" ? state_.enable(self()) : state_.disable();
  }
  [[nodiscard]] Value read() const override { return Value::boolean(state_.value()); }
};

}  // namespace

Type enable_wins_flag_type() {
  return {.name = "enable-wins-flag",
          .updates = {{"enable", {}}, {"disable", {}}},
          .default_ops = R"([["enable"], ["disable"]])",
          .spec = enable_wins_flag_spec,
          .bound = flag_bound,
          .make = make_replica<EnableWinsFlagReplica>};
}

}  // namespace joinery::checker
