#pragma once

#include <string>
#include <string_view>

namespace joinery::report {

/// Text that stays text in an element or an attribute.
std::string escaped(std::string_view text);

/// A page that needs no other file, and runs no script. The title is text, and the body HTML.
std::string page(std::string_view title, std::string_view body);

/// A link that saves these bytes.
std::string download_link(std::string_view label, std::string_view file_name,
                          std::string_view bytes);

}  // namespace joinery::report
