#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

Allowed mv_register_spec(const Seen& seen) {
  return exactly(Value::set(seen.latest().arguments()));
}

Allowed mv_register_bound(const Seen& heard) { return SetBetween{.optional = heard.arguments()}; }

class MvRegisterReplica final : public LibraryReplica<MvRegister<Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  MvRegister<Value> apply(const std::string& /*name*/,
                          const std::vector<Value>& arguments) override {
    return state_.set(self(), arguments[0]);
  }
  [[nodiscard]] Value read() const override { return Value::set(state_.values()); }
};

}  // namespace

Type mv_register_type() {
  return {.name = "mv-register",
          .updates = {{"set", {Argument::value}}},
          .default_ops = R"([["set", "x"], ["set", "y"]])",
          .shape = Shape::set,
          .spec = mv_register_spec,
          .bound = mv_register_bound,
          .make = make_replica<MvRegisterReplica>};
}

}  // namespace joinery::checker
