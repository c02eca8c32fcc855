#pragma once

#include <string>
#include <string_view>

namespace joinery::server {

/// A NATS `.creds` file: a user's JWT, and the seed of the Ed25519 key that the JWT names.
class Credentials {
 public:
  /// Throws `NatsFailure`, which names the file.
  explicit Credentials(const std::string& path);

  [[nodiscard]] const std::string& jwt() const { return jwt_; }

  /// Proves to the server that sent this nonce that the key is held. In URL-safe Base64.
  [[nodiscard]] std::string sign(std::string_view nonce) const;

 private:
  std::string jwt_;
  std::string private_key_;
};

}  // namespace joinery::server
