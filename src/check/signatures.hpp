#pragma once

// Checks the arguments of updates. Each function throws an `InputError` that names the cause.

#include "check/json.hpp"
#include "check/scenario_parser.hpp"
#include "check/types/type.hpp"

namespace joinery::checker {

/// Throws unless the JSON is the name of a replica.
using ReplicaCheck = std::function<void(const Json&)>;

/// `form` shows the event as it should be, with `size` items.
[[noreturn]] void refuse_size(const Json& event, std::size_t size, std::string_view form);

const Signature& signature_of(const Type& type, const std::string& name, bool among_events);

/// Whether the name is of no event of the type, and is no likely typo for one.
bool is_foreign(const Type& type, const std::string& name);

/// The update of an event or an op, whose arguments begin at `first`. It checks nothing.
Update update_in(const Json& json, std::size_t first);

/// Of an update in a scenario.
void check_arguments(const Type& type, const Json& event, Audience audience,
                     const ReplicaCheck& check_replica);

/// An item of `--ops`. In a list or a text, whatever is written, each index stands for any that is
/// in range, and what is inserted is fresh.
Update pattern_in(const Type& type, const Json& op, Audience audience,
                  const ReplicaCheck& check_replica);

}  // namespace joinery::checker
