#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

// Any write that no other had seen: ties may be broken any way that converges.
Allowed lww_register_spec(const Seen& seen) {
  return seen.empty() ? exactly(Value()) : OneOf{seen.latest().arguments()};
}

Allowed lww_register_bound(const Seen& heard) {
  OneOf allowed{heard.arguments()};
  allowed.choices.emplace_back();
  return allowed;
}

class LwwRegisterReplica final : public LibraryReplica<LwwRegister<Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  LwwRegister<Value> apply(const std::string& /*name*/,
                           const std::vector<Value>& arguments) override {
    return state_.set(clock_, arguments[0]);
  }
  [[nodiscard]] Value read() const override { return state_.value().value_or(Value()); }
  [[nodiscard]] std::optional<Value> report() const override {
    return Value::integer(clock_.time());
  }
};

}  // namespace

Type lww_register_type() {
  return {.name = "lww-register",
          .updates = {{"set", {Argument::value}}},
          .default_ops = R"([["set", "x"], ["set", "y"]])",
          .report = "clocks",
          .spec = lww_register_spec,
          .bound = lww_register_bound,
          .make = make_replica<LwwRegisterReplica>};
}

}  // namespace joinery::checker
