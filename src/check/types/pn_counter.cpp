#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

Allowed pn_counter_spec(const Seen& seen) {
  return Sum().add(seen.named("inc")).subtract(seen.named("dec"));
}

class PnCounterReplica final : public LibraryReplica<PnCounter> {
 public:
  using LibraryReplica::LibraryReplica;

  PnCounter apply(const std::string& name, const std::vector<Value>& arguments) override {
    if (name == "inc") return state_.increment(self(), amount(arguments[0]));
    return state_.decrement(self(), amount(arguments[0]));
  }
  [[nodiscard]] Value read() const override { return Value::integer(state_.value()); }
  void check_readable() const override { (void)state_.value(); }
};

}  // namespace

Type pn_counter_type() {
  return {.name = "pn-counter",
          .updates = {{"inc", {Argument::amount}}, {"dec", {Argument::amount}}},
          .default_ops = R"([["inc", 2], ["dec", 1]])",
          .spec = pn_counter_spec,
          .bound = counter_bound,
          .make = make_replica<PnCounterReplica>};
}

}  // namespace joinery::checker
