#pragma once

#include "server/net/tls.hpp"

#include <functional>
#include <map>

namespace joinery::server {

/// Makes all of a node's TLS contexts, so that it can read their files again. `flags` is what the
/// files' flags begin with, such as "peer-tls". Making one throws as `load_tls` does.
class Certificates {
 public:
  Tls for_listening(const std::string& flags, const TlsFiles& files);
  Tls for_dialing(const std::string& flags, const TlsFiles& files, const std::string& host,
                  bool trusts_system_too = false);

  /// Connections that are open go on as they are. A context whose files cannot be used stays as it
  /// was, and the cause is returned.
  std::vector<std::string> reload();

  /// Of the files as they are in use, by flag, in seconds since 1970.
  [[nodiscard]] const std::map<std::string, std::int64_t>& expiries() const { return expiries_; }

 private:
  struct Kept {
    Tls tls;
    std::function<Tls()> make;
  };

  Tls keep(const std::string& flags, const TlsFiles& files, const std::function<Tls()>& load);

  std::vector<Kept> kept_;
  std::map<std::string, std::int64_t> expiries_;
};

}  // namespace joinery::server
