#pragma once

#include <string>
#include <string_view>

namespace joinery::server {

inline constexpr std::size_t kNonceSize = 32;

std::string random_nonce();

/// HMAC-SHA-256.
std::string sign(std::string_view secret, std::string_view text);

/// The time that it takes says nothing of where they differ.
bool are_same_secret(std::string_view a, std::string_view b);

}  // namespace joinery::server
