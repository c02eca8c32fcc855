#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

Allowed g_counter_spec(const Seen& seen) { return Sum().add(seen); }

class GCounterReplica final : public LibraryReplica<GCounter> {
 public:
  using LibraryReplica::LibraryReplica;

  GCounter apply(const std::string& /*name*/, const std::vector<Value>& arguments) override {
    return state_.increment(self(), amount(arguments[0]));
  }
  [[nodiscard]] Value read() const override { return Value::integer(state_.value()); }
  void check_readable() const override { (void)state_.value(); }
};

}  // namespace

Type g_counter_type() {
  return {.name = "g-counter",
          .updates = {{"inc", {Argument::amount}}},
          .default_ops = R"([["inc", 1], ["inc", 2]])",
          .spec = g_counter_spec,
          .bound = counter_bound,
          .make = make_replica<GCounterReplica>};
}

}  // namespace joinery::checker
