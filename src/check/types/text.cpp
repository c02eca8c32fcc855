#include "check/specs/sequence_spec.hpp"
#include "check/types/type.hpp"

namespace joinery::checker {

Type text_type() {
  static const SequenceSpec kSpec(SequenceForm::text);
  return {.name = "text",
          .updates = {{"insert", {Argument::index, Argument::passage}},
                      {"delete", {Argument::index, Argument::count}}},
          .default_ops = R"([["insert", "$any", "x"], ["insert", "$any", "xy"],
                             ["delete", "$any", 1], ["delete", "$any", 2]])",
          .document = &kSpec};
}

}  // namespace joinery::checker
