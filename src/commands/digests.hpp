#pragma once

#include <absl/strings/escaping.h>
#include <openssl/sha.h>

#include <string>
#include <string_view>

namespace joinery::commands {

/// In lower-case hexadecimal.
template <auto kDigest, std::size_t kLength>
std::string digest_of(std::string_view text) {
  std::string digest(kLength, '\0');
  kDigest(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
          reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

inline std::string sha1_of(std::string_view text) {
  return digest_of<SHA1, SHA_DIGEST_LENGTH>(text);
}
inline std::string sha256_of(std::string_view text) {
  return digest_of<SHA256, SHA256_DIGEST_LENGTH>(text);
}

}  // namespace joinery::commands
