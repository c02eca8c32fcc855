#pragma once

#include <absl/strings/escaping.h>
#include <openssl/sha.h>

#include <string>
#include <string_view>

namespace joinery::commands {

/// In lower-case hexadecimal.
inline std::string sha1_of(std::string_view text) {
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

}  // namespace joinery::commands
