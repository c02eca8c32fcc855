#include "server/nats/credentials.hpp"

#include "server/nats/nats_failure.hpp"

#include <absl/strings/escaping.h>
#include <openssl/evp.h>

#include <fstream>
#include <memory>
#include <sstream>

namespace joinery::server {
namespace {

constexpr std::size_t kMaxCredentialsFile = 1'048'576;
constexpr std::string_view kBase32Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

// A user's seed is, in Base32: two bytes that read as "SU", the key, and two bytes of checksum.
bool is_user_seed(std::string_view word) {
  return word.size() == 58 && word.starts_with("SU") &&
         word.find_first_not_of(kBase32Digits) == std::string_view::npos;
}

std::string private_key_in(std::string_view seed) {
  std::string bytes;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char digit : seed) {
    bits = (bits << 5U) | kBase32Digits.find(digit);
    count += 5;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes.substr(2, 32);
}

const unsigned char* octets_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

Credentials::Credentials(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw NatsFailure(path + ": cannot be read");
  std::string text(kMaxCredentialsFile, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(static_cast<std::size_t>(file.gcount()));

  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (jwt_.empty() && word.starts_with("ey")) jwt_ = word;  // JSON's `{"`, in Base64.
    if (private_key_.empty() && is_user_seed(word)) private_key_ = private_key_in(word);
  }
  if (jwt_.empty() || private_key_.empty())
    throw NatsFailure(path + ": is not a .creds file, with a user's JWT and seed in its first MiB");
}

std::string Credentials::sign(std::string_view nonce) const {
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(
      EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, octets_of(private_key_),
                                   private_key_.size()),
      EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free);
  std::string signature(64, '\0');
  std::size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     octets_of(nonce), nonce.size()) != 1) {
    throw NatsFailure("OpenSSL cannot sign with Ed25519");
  }
  return absl::WebSafeBase64Escape(signature);
}

}  // namespace joinery::server
