#pragma once

#include <string>
#include <string_view>

namespace joinery::commands {

/// "10.0.0.1", of "10.0.0.1:6379"; and "::1", of "[::1]:6379". It does not check the host.
inline std::string host_in(std::string_view address) {
  const std::string_view host = address.substr(0, address.rfind(':'));
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  return std::string(is_bracketed ? host.substr(1, host.size() - 2) : host);
}

}  // namespace joinery::commands
