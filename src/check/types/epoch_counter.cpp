#include "check/types/library_replica.hpp"

#include <joinery/epoch_counter.hpp>

#include <algorithm>
#include <array>

namespace joinery::checker {
namespace {

// The increments made in the latest epoch, an epoch being the longest chain of resets seen.
Allowed epoch_counter_spec(const Seen& seen) {
  std::array<int, kMaxHistory> opened{};  // By each reset.
  const Seen resets = seen.named("reset");
  const auto epoch_of = [&](const Seen& updates) {
    int epoch = 0;
    for (const auto update : updates) epoch = std::max(epoch, opened.at(update.index));
    return epoch;
  };
  for (const auto reset : resets) opened.at(reset.index) = epoch_of(seen.before(reset)) + 1;
  const int latest = epoch_of(resets);
  return Sum().add(
      seen.named("inc").where([&](auto inc) { return epoch_of(seen.before(inc)) == latest; }));
}

class EpochCounterReplica final : public LibraryReplica<EpochCounter> {
 public:
  using LibraryReplica::LibraryReplica;

  EpochCounter apply(const std::string& name, const std::vector<Value>& arguments) override {
    if (name == "reset") return state_.reset();
    return state_.update(&GCounter::increment, self(), amount(arguments[0]));
  }
  [[nodiscard]] Value read() const override { return Value::integer(state_.state().value()); }
  [[nodiscard]] std::optional<Value> report() const override {
    return Value::integer(state_.number());
  }
  void check_readable() const override { (void)state_.state().value(); }
};

}  // namespace

Type epoch_counter_type() {
  return {.name = "epoch-counter",
          .updates = {{"inc", {Argument::amount}}, {"reset", {}}},
          .default_ops = R"([["inc", 1], ["reset"]])",
          .report = "epochs",
          .spec = epoch_counter_spec,
          .bound = counter_bound,
          .make = make_replica<EpochCounterReplica>};
}

}  // namespace joinery::checker
