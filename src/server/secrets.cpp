#include "server/secrets.hpp"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <stdexcept>

namespace joinery::server {
namespace {

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string random_nonce() {
  std::string nonce(kNonceSize, '\0');
  if (RAND_bytes(bytes_of(nonce), kNonceSize) != 1)
    throw std::runtime_error("OpenSSL has no random bytes");
  return nonce;
}

std::string sign(std::string_view secret, std::string_view text) {
  std::string key(secret);
  std::string message(text);
  std::string signature(SHA256_DIGEST_LENGTH, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(message),
           message.size(), bytes_of(signature), nullptr) == nullptr) {
    throw std::runtime_error("OpenSSL cannot compute an HMAC");
  }
  return signature;
}

bool are_same_secret(std::string_view a, std::string_view b) {
  return CRYPTO_memcmp(sign("", a).data(), sign("", b).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace joinery::server
