#include "check/specs/sequence_spec.hpp"
#include "check/types/type.hpp"

namespace joinery::checker {

Type list_type() {
  static const SequenceSpec kSpec(SequenceForm::list);
  return {.name = "list",
          .updates = {{"insert", {Argument::index, Argument::element}},
                      {"delete", {Argument::index}},
                      {"move", {Argument::index, Argument::index}}},
          .default_ops = R"([["insert", "$any", "$fresh"], ["delete", "$any"]])",
          .optional_ops = R"([["move", "$any", "$any"]])",
          .document = &kSpec};
}

}  // namespace joinery::checker
