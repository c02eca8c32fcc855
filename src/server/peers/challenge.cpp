#include "server/peers/challenge.hpp"

#include "server/secrets.hpp"

namespace joinery::server {
namespace {

constexpr std::string_view kGreeting = "joinery link 1\n";

}  // namespace

Challenge::Challenge(std::string secret, std::string other_secret, bool is_dialer)
    : secret_(std::move(secret)),
      other_secret_(std::move(other_secret)),
      is_dialer_(is_dialer),
      own_nonce_(random_nonce()) {}

std::string Challenge::opening() const { return std::string(kGreeting) + own_nonce_; }

std::string Challenge::answer(std::string_view message) {
  if (other_nonce_.empty()) {
    if (!message.starts_with(kGreeting) || message.size() != kGreeting.size() + kNonceSize) {
      throw Failed("the other end speaks another protocol, or another version of it");
    }
    other_nonce_ = message.substr(kGreeting.size());
    return is_dialer_ ? proof(true) : "";
  }
  if (!is_dialer_ && !other_secret_.empty() && !are_same_secret(message, proof(true)))
    secret_ = other_secret_;
  if (!are_same_secret(message, proof(!is_dialer_)))
    throw Failed("the two ends do not have the same --peer-secret");
  is_passed_ = true;
  return is_dialer_ ? "" : proof(false);
}

std::string Challenge::proof(bool of_dialer) const {
  return sign(secret_, (of_dialer ? "dialer" : "listener") +
                           (is_dialer_ ? own_nonce_ + other_nonce_ : other_nonce_ + own_nonce_));
}

}  // namespace joinery::server
