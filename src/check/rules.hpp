#pragma once

#include "check/subjects/subject.hpp"
#include "check/trace.hpp"
#include "check/types/type.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::checker {

enum class Property : std::uint8_t { convergence, spec, invariant, error };

std::string_view name_of(Property property);
std::string_view name_of(Delivery delivery);

/// A history, and what is wrong after its last event.
struct Failure {
  [[nodiscard]] const History& events() const { return trace.events(); }

  Trace trace;
  Property property = Property::error;
  std::vector<std::size_t> replicas;  ///< Those that read wrongly.
  std::string message;
  std::optional<Value> expected;  ///< If the spec allows only one value.
};

/// Which histories may happen, and what must hold in each.
struct Rules {
  /// The empty history, to which the subject gave that answer.
  [[nodiscard]] Trace start(const Answer& initial) const;

  /// The events that may come next.
  [[nodiscard]] std::vector<Event> moves(const Trace& trace) const;
  [[nodiscard]] std::vector<Event> deliveries(const Knowledge& knowledge) const;

  /// Why the event, if it is an update, cannot come next. Empty if it can.
  [[nodiscard]] std::string misfit(const Trace& trace, const Event& event) const;

  [[nodiscard]] bool applies_spec() const { return spec && type != nullptr; }
  [[nodiscard]] const DocumentSpec* document() const {
    return type == nullptr ? nullptr : type->document;
  }
  [[nodiscard]] bool has_patterns() const;

  /// A value in the form in which values are compared.
  [[nodiscard]] Value comparable(Value value) const {
    return type == nullptr ? value : normalized(type->shape, std::move(value));
  }

  /// What the spec, which is not a document's, allows a replica that has seen these to read.
  [[nodiscard]] Allowed allowed(const Knowledge& knowledge, WriteSet seen) const;

  /// What is wrong with the answer to the trace, if anything. Unsupported histories hold.
  [[nodiscard]] std::optional<Failure> judge(const Trace& trace, const Answer& answer) const;

  Setting setting;
  const Type* type = nullptr;  ///< Null for a type of the user's own.
  Delivery delivery = Delivery::state;
  bool restarts = false;
  bool skew = false;
  bool spec = true;
  bool no_interleaving = false;
};

}  // namespace joinery::checker
