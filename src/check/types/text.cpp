#include "check/specs/sequence_spec.hpp"
#include "check/types/library_replica.hpp"

#include <joinery/text.hpp>

namespace joinery::checker {
namespace {

class TextReplica final : public LibraryReplica<Text> {
 public:
  using LibraryReplica::LibraryReplica;

  Text apply(const std::string& name, const std::vector<Value>& arguments) override {
    const std::size_t index = amount(arguments[0]);
    if (name == "delete") return state_.erase(index, amount(arguments[1]));
    return state_.insert(self(), index, arguments[1].as_string());
  }
  [[nodiscard]] Value read() const override { return Value::string(state_.str()); }
};

}  // namespace

Type text_type() {
  static const SequenceSpec kSpec(SequenceForm::text);
  return {.name = "text",
          .updates = {{"insert", {Argument::index, Argument::passage}},
                      {"delete", {Argument::index, Argument::count}}},
          .default_ops = R"([["insert", "$any", "x"], ["insert", "$any", "xy"],
                             ["delete", "$any", 1], ["delete", "$any", 2]])",
          .document = &kSpec,
          .make = make_replica<TextReplica>};
}

}  // namespace joinery::checker
