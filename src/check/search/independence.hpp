#pragma once

#include "check/message.hpp"
#include "check/search/search.hpp"

namespace joinery::checker {

/// Pruning by states is sound only if an event changes no replica but its own, and changes that one
/// by a rule of the states involved. Replicas that share an object break the first; states that
/// leave something out, random ids and real clocks break the second. This says which was seen.
struct UnreliableStates {
  std::string cause;
};

/// Tries both on some random histories. Throws `UnreliableStates`, or `ambiguous_state`. Returns
/// whether the subject read the wall clock that it is shown.
bool probe_independence(const Search& search);

UnreliableStates changed_a_bystander(const Setting& setting, const Event& event,
                                     std::size_t bystander);
/// What was seen, and the likely causes of replays that differ.
UnreliableStates unrepeatable(std::string_view observation);
UnreliableStates states_went_missing();
InputError ambiguous_state(std::string_view state, const Value& one, const Value& other);

}  // namespace joinery::checker
