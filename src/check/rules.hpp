#pragma once

#include "check/knowledge.hpp"
#include "check/subjects/subject.hpp"
#include "check/types/type.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::checker {

enum class Property : std::uint8_t { convergence, spec, error };

std::string_view name_of(Property property);
std::string_view name_of(Delivery delivery);

/// A history, and what is wrong after its last event.
struct Failure {
  History events;
  Property property = Property::error;
  std::vector<std::size_t> replicas;  ///< Those that read wrongly.
  std::string message;
};

/// Which histories may happen, and what must hold in each.
struct Rules {
  /// The events that may come next.
  [[nodiscard]] std::vector<Event> moves(const Knowledge& knowledge) const;

  /// Whether the spec says the same as `Knowledge` about what a replica has seen. Under `any` and
  /// `fifo` a correct delta may carry, or hold back, more than its own update.
  [[nodiscard]] bool applies_spec() const {
    return spec && type != nullptr && (delivery == Delivery::state || delivery == Delivery::causal);
  }

  /// A value in the form in which values are compared.
  [[nodiscard]] Value comparable(Value value) const {
    return type == nullptr ? value : normalized(type->shape, std::move(value));
  }

  /// What is wrong with the answer to these events, if anything. Unsupported histories hold.
  [[nodiscard]] std::optional<Failure> judge(std::span<const Event> events,
                                             const Answer& answer) const;

  Setting setting;
  const Type* type = nullptr;  ///< Null for a type of the user's own.
  Delivery delivery = Delivery::state;
  bool restarts = false;
  bool spec = true;
};

}  // namespace joinery::checker
