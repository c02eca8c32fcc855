#pragma once

#include <string_view>

namespace joinery::commands {

/// Redis's patterns: `*`, `?`, `[a-z]`, `[^abc]` and `\`. It takes at worst the product of the two
/// lengths.
bool matches(std::string_view pattern, std::string_view text);

}  // namespace joinery::commands
