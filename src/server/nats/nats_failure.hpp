#pragma once

#include <stdexcept>

namespace joinery::server {

/// NATS has refused something, or has fallen silent. The connection is given up.
class NatsFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace joinery::server
