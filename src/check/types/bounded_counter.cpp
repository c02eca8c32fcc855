#include "check/types/library_replica.hpp"

#include <array>

namespace joinery::checker {
namespace {

// What an update that took effect does to one replica's rights.
long double change_in_rights(const Seen::Item& update, const Value& replica) {
  const long double amount = Sum::amount(update);
  const bool is_own = update.replica == replica;
  if (update.name == "inc") return is_own ? amount : 0;
  const bool receives = update.name == "transfer" && update.arguments[0] == replica;
  return (receives ? amount : 0) - (is_own ? amount : 0);
}

// The increments, less the decrements whose replicas had the rights when they made them.
Allowed bounded_counter_spec(const Seen& seen) {
  std::array<bool, kMaxHistory> took_effect{};
  const auto counts = [&](const Seen::Item& update) { return took_effect.at(update.index); };
  for (const auto update : seen) {
    long double rights = 0;
    for (const auto earlier : seen.before(update).where(counts)) {
      rights += change_in_rights(earlier, update.replica);
    }
    took_effect.at(update.index) = update.name == "inc" || Sum::amount(update) <= rights;
  }
  return Sum().add(seen.named("inc")).subtract(seen.named("dec").where(counts));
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
          .make = make_replica<BoundedCounterReplica>};
}

}  // namespace joinery::checker
