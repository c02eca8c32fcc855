#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

// For each key, every put that no other put or remove had seen.
Allowed or_map_spec(const Seen& seen) {
  std::map<Value, Value> members;
  for (const Value& key : seen.arguments()) {
    const Seen puts = seen.about(key).latest().named("put");
    if (!puts.empty()) members[key] = Value::set(puts.arguments(1));
  }
  return exactly(Value::object(members));
}

Allowed or_map_bound(const Seen& heard) {
  ObjectOf allowed;
  const Seen puts = heard.named("put");
  for (const Value& key : puts.arguments()) {
    const std::vector<Value> values = puts.about(key).arguments(1);
    allowed.members[key] = {.value = SetBetween{.optional = values}, .may_be_absent = true};
  }
  return allowed;
}

class OrMapReplica final : public LibraryReplica<OrMap<Value, MvRegister<Value>>> {
 public:
  using LibraryReplica::LibraryReplica;

  OrMap<Value, MvRegister<Value>> apply(const std::string& name,
                                        const std::vector<Value>& arguments) override {
    if (name == "remove") return state_.remove(arguments[0]);
    return state_[arguments[0]].set(self(), arguments[1]);
  }
  [[nodiscard]] Value read() const override {
    std::map<Value, Value> members;
    for (const Value& key : state_.keys()) members[key] = Value::set(state_[key].values());
    return Value::object(members);
  }
};

}  // namespace

Type or_map_type() {
  return {.name = "or-map",
          .updates = {{"put", {Argument::key, Argument::value}}, {"remove", {Argument::key}}},
          .default_ops =
              R"([["put", "k", "x"], ["put", "k", "y"], ["remove", "k"], ["put", "j", "x"]])",
          .shape = Shape::map_of_sets,
          .spec = or_map_spec,
          .bound = or_map_bound,
          .make = make_replica<OrMapReplica>};
}

}  // namespace joinery::checker
