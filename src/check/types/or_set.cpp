#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

// The elements with an add that no remove of them had seen.
Allowed or_set_spec(const Seen& seen) {
  std::vector<Value> elements = seen.arguments();
  std::erase_if(elements, [&](const Value& element) {
    const Seen updates = seen.about(element);
    return updates.named("add").unseen_by(updates.named("remove")).empty();
  });
  return exactly(Value::set(std::move(elements)));
}

class OrSetReplica final : public LibraryReplica<OrSet<Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  OrSet<Value> apply(const std::string& name, const std::vector<Value>& arguments) override {
    return name == "add" ? state_.add(self(), arguments[0]) : state_.remove(arguments[0]);
  }
  [[nodiscard]] Value read() const override { return Value::set({state_.begin(), state_.end()}); }
};

}  // namespace

Type or_set_type() {
  return {.name = "or-set",
          .updates = {{"add", {Argument::value}}, {"remove", {Argument::value}}},
          .default_ops = R"([["add", "x"], ["remove", "x"], ["add", "y"], ["remove", "y"]])",
          .shape = Shape::set,
          .spec = or_set_spec,
          .bound = set_bound,
          .make = make_replica<OrSetReplica>};
}

}  // namespace joinery::checker
