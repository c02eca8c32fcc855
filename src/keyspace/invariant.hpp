#pragma once

#include <source_location>
#include <string_view>

namespace joinery {

/// Is told which invariant is broken, and where. It must not return.
using InvariantHandler = void (*)(std::string_view description);

/// The first handler prints the description and aborts. It does not throw, since a script's `pcall`
/// would catch that and go on.
void on_broken_invariant(InvariantHandler handler);

[[noreturn, gnu::cold]] void report_broken_invariant(const char* rule, std::source_location place);

/// Checked in every build. A node whose state breaks a rule stops before it stores or sends more.
inline void invariant(bool holds, const char* rule,
                      std::source_location place = std::source_location::current()) {
  if (!holds) [[unlikely]]
    report_broken_invariant(rule, place);
}

}  // namespace joinery
