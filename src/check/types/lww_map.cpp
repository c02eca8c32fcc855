#include "check/types/library_replica.hpp"

namespace joinery::checker {
namespace {

// For each key, any put or remove that no other had seen.
Allowed lww_map_spec(const Seen& seen) {
  ObjectOf allowed;
  for (const Value& key : seen.arguments()) {
    const Seen latest = seen.about(key).latest();
    const Seen puts = latest.named("put");
    if (!puts.empty())
      allowed.members[key] = {.value = OneOf{puts.arguments(1)}, .may_be_absent = puts != latest};
  }
  return allowed;
}

Allowed lww_map_bound(const Seen& heard) {
  ObjectOf allowed;
  const Seen puts = heard.named("put");
  for (const Value& key : puts.arguments()) {
    const std::vector<Value> values = puts.about(key).arguments(1);
    allowed.members[key] = {.value = OneOf{values}, .may_be_absent = true};
  }
  return allowed;
}

class LwwMapReplica final : public LibraryReplica<LwwMap<Value, Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  LwwMap<Value, Value> apply(const std::string& name,
                             const std::vector<Value>& arguments) override {
    if (name == "remove") return state_.remove(clock_, arguments[0]);
    return state_.put(clock_, arguments[0], arguments[1]);
  }
  [[nodiscard]] Value read() const override {
    std::map<Value, Value> members;
    for (const Value& key : state_.keys()) members[key] = *state_.find(key);
    return Value::object(members);
  }
};

}  // namespace

Type lww_map_type() {
  return {.name = "lww-map",
          .updates = {{"put", {Argument::key, Argument::value}}, {"remove", {Argument::key}}},
          .default_ops =
              R"([["put", "k", "x"], ["put", "k", "y"], ["remove", "k"], ["put", "j", "x"]])",
          .spec = lww_map_spec,
          .bound = lww_map_bound,
          .make = make_replica<LwwMapReplica>};
}

}  // namespace joinery::checker
