#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

Allowed g_set_spec(const Seen& seen) { return exactly(Value::set(seen.arguments())); }

class GSetReplica final : public LibraryReplica<GSet<Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  GSet<Value> apply(const std::string& /*name*/, const std::vector<Value>& arguments) override {
    return state_.add(arguments[0]);
  }
  [[nodiscard]] Value read() const override { return Value::set({state_.begin(), state_.end()}); }
};

}  // namespace

Type g_set_type() {
  return {.name = "g-set",
          .updates = {{"add", {Argument::value}}},
          .default_ops = R"([["add", "x"], ["add", "y"]])",
          .shape = Shape::set,
          .spec = g_set_spec,
          .bound = set_bound,
          .make = make_replica<GSetReplica>};
}

}  // namespace joinery::checker
