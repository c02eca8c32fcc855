#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace joinery::server {

/// Proves to the other end of a link that this one has the cluster's secret, and has it do the
/// same.
///
/// Each sends a nonce. The dialer signs both, and only if that is right does the listener, so that
/// a stranger who dials learns nothing from which to guess the secret.
class Challenge {
 public:
  /// No message in it is longer.
  static constexpr std::size_t kMaxMessage = 64;

  class Failed : public std::runtime_error {
   public:
    using std::runtime_error::runtime_error;
  };

  /// A listener also lets in a dialer that has `other_secret`, unless that is empty.
  Challenge(std::string secret, std::string other_secret, bool is_dialer);

  /// The first message.
  [[nodiscard]] std::string opening() const;

  /// Takes the other end's next message, and returns the answer, which may be none. Throws
  /// `Failed`.
  std::string answer(std::string_view message);

  [[nodiscard]] bool is_passed() const { return is_passed_; }

 private:
  [[nodiscard]] std::string proof(bool of_dialer) const;

  std::string secret_;
  std::string other_secret_;
  bool is_dialer_;
  std::string own_nonce_;
  std::string other_nonce_;
  bool is_passed_ = false;
};

}  // namespace joinery::server
