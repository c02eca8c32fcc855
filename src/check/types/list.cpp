#include "check/specs/sequence_spec.hpp"
#include "check/types/library_replica.hpp"

#include <joinery/list.hpp>

namespace joinery::checker {
namespace {

class ListReplica final : public LibraryReplica<List<Value>> {
 public:
  using LibraryReplica::LibraryReplica;

  List<Value> apply(const std::string& name, const std::vector<Value>& arguments) override {
    const std::size_t index = amount(arguments[0]);
    if (name == "insert") return state_.insert(self(), index, arguments[1]);
    return name == "move" ? state_.move(self(), index, amount(arguments[1])) : state_.erase(index);
  }
  [[nodiscard]] Value read() const override {
    return Value::array(std::vector<Value>(state_.begin(), state_.end()));
  }
};

}  // namespace

Type list_type() {
  static const SequenceSpec kSpec(SequenceForm::list);
  return {.name = "list",
          .updates = {{"insert", {Argument::index, Argument::element}},
                      {"delete", {Argument::index}},
                      {"move", {Argument::index, Argument::index}}},
          .default_ops = R"([["insert", "$any", "$fresh"], ["delete", "$any"]])",
          .optional_ops = R"([["move", "$any", "$any"]])",
          .document = &kSpec,
          .make = make_replica<ListReplica>};
}

}  // namespace joinery::checker
