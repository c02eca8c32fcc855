#include "check/types/library_replica.hpp"

#include <array>

namespace joinery::checker {
namespace {

// A replica's rights, if these updates gave it some and those took some away.
Sum rights_of(const Value& replica, const Seen& giving, const Seen& taking) {
  const auto gives = [&](const Seen::Item& update) {
    return update.name == "inc" ? update.replica == replica
                                : update.name == "transfer" && update.arguments[0] == replica;
  };
  const auto takes = [&](const Seen::Item& update) {
    return update.name != "inc" && update.replica == replica;
  };
  return Sum().add(giving.where(gives)).subtract(taking.where(takes));
}

// The increments, less the decrements whose replicas had the rights when they made them. Where
// rounding decides whether the rights were enough, an update may have taken effect or not.
Allowed bounded_counter_spec(const Seen& seen) {
  std::array<bool, kMaxHistory> surely{};
  std::array<bool, kMaxHistory> possibly{};
  const auto sure = [&](const Seen::Item& update) { return surely.at(update.index); };
  const auto possible = [&](const Seen::Item& update) { return possibly.at(update.index); };
  for (const auto update : seen) {
    surely.at(update.index) = possibly.at(update.index) = true;
    if (update.name == "inc") continue;
    const Seen past = seen.before(update);
    const Sum least = rights_of(update.replica, past.where(sure), past.where(possible));
    const Sum most = rights_of(update.replica, past.where(possible), past.where(sure));
    surely.at(update.index) = Sum::amount(update) <= least.total() - least.tolerance();
    possibly.at(update.index) = Sum::amount(update) <= most.total() + most.tolerance();
  }
  const Seen increments = seen.named("inc");
  const Seen decrements = seen.named("dec");
  return SumBetween{.least = Sum().add(increments).subtract(decrements.where(possible)),
                    .most = Sum().add(increments).subtract(decrements.where(sure))};
}

class BoundedCounterReplica final : public LibraryReplica<BoundedCounter> {
 public:
  using LibraryReplica::LibraryReplica;

  BoundedCounter apply(const std::string& name, const std::vector<Value>& arguments) override {
    const std::uint64_t step = amount(arguments.back());
    if (name == "inc") return state_.increment(self(), step);
    if (name == "dec") return state_.decrement(self(), step).value_or(BoundedCounter());
    return state_.transfer(self(), arguments[0].as_string(), step).value_or(BoundedCounter());
  }
  [[nodiscard]] Value read() const override { return Value::integer(state_.value()); }
  [[nodiscard]] std::optional<Value> report() const override {
    return Value::integer(state_.rights(self()));
  }
  void check_readable() const override { (void)state_.value(); }
};

}  // namespace

Type bounded_counter_type() {
  return {.name = "bounded-counter",
          .updates = {{"inc", {Argument::amount}},
                      {"dec", {Argument::amount}},
                      {"transfer", {Argument::replica, Argument::amount}}},
          .default_ops =
              R"([["inc", 1], ["dec", 1], ["dec", 2], ["transfer", "a", 1], ["transfer", "b", 2]])",
          .report = "rights",
          .spec = bounded_counter_spec,
          .bound = counter_bound,
          .make = make_replica<BoundedCounterReplica>};
}

}  // namespace joinery::checker
