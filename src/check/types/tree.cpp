#include "check/specs/tree_spec.hpp"
#include "check/types/type.hpp"

namespace joinery::checker {

Type tree_type() {
  static const TreeSpec kSpec;
  return {.name = "tree",
          .updates = {{"move", {Argument::node, Argument::parent}}, {"remove", {Argument::node}}},
          .default_ops =
              R"([["move", "$fresh", "$any"], ["move", "$any", "$any"], ["remove", "$any"]])",
          .shape = Shape::bag,
          .document = &kSpec};
}

}  // namespace joinery::checker
