#include "cases/built_in.hpp"

#include "cases/stages/counter_attempt.hpp"
#include "cases/stages/counter_failure.hpp"
#include "cases/stages/register_attempt.hpp"
#include "cases/stages/register_failure.hpp"

#include <fmt/ranges.h>

namespace joinery::cases {
namespace {

// A faulty stage has no deltas and no encoding: it sends its whole state, and restarts as it was.
template <class Faulty>
class StageReplica final : public checker::Replica {
 public:
  explicit StageReplica(const std::string& name) { stage_.name = name; }

  std::any update(const checker::Update& update) override {
    stage_.update(update);
    return stage_;
  }
  void merge(const Replica& other) override {
    stage_.merge(static_cast<const StageReplica&>(other).stage_);
  }
  std::any deliver(const std::any& delta) override {
    stage_.merge(std::any_cast<const Faulty&>(delta));
    return {};
  }
  void restart() override {}

  [[nodiscard]] checker::Value read() const override { return stage_.read(); }
  [[nodiscard]] std::optional<checker::Value> report() const override {
    return checker::Value::integer(stage_.report());
  }
  [[nodiscard]] std::optional<std::string> state() const override {
    return fmt::to_string(fmt::join(stage_.state(), " "));
  }

 private:
  Faulty stage_;
};

struct Entry {
  std::string_view type;
  std::string_view stage;
  std::vector<std::string> sources;
  checker::ReplicaFactory make;  // Empty for the library's type.
};

template <class Faulty>
Entry faulty(std::string_view type, std::string_view stage, std::string_view family) {
  return {.type = type,
          .stage = stage,
          .sources = {fmt::format("src/cases/stages/{}_{}.hpp", family, stage),
                      fmt::format("src/cases/stages/{}.hpp", family)},
          .make = checker::make_replica<StageReplica<Faulty>>};
}

std::vector<Entry> entries() {
  return {
      faulty<RegisterFailure>("lww-register", "failure", "register"),
      faulty<RegisterAttempt>("lww-register", "attempt", "register"),
      {"lww-register",
       "repair",
       {"include/joinery/lww_register.hpp", "include/joinery/lamport_clock.hpp"},
       nullptr},
      faulty<CounterFailure>("epoch-counter", "failure", "counter"),
      faulty<CounterAttempt>("epoch-counter", "attempt", "counter"),
      {"epoch-counter",
       "repair",
       {"include/joinery/epoch.hpp", "include/joinery/epoch_counter.hpp",
        "include/joinery/g_counter.hpp"},
       nullptr},
  };
}

}  // namespace

std::optional<Stage> built_in_stage(const checker::Type& type, const std::string& name) {
  Stage stage{.name = name, .make = name == kRepair ? type.make : nullptr};
  for (const Entry& entry : entries()) {
    if (entry.type != type.name || entry.stage != name) continue;
    if (entry.make) stage.make = entry.make;
    for (const std::string& path : entry.sources) {
      stage.sources.push_back({.path = path, .text = std::string(embedded(path))});
    }
  }
  return stage.make ? std::optional(stage) : std::nullopt;
}

}  // namespace joinery::cases
