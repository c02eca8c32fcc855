#include "server/net/certificates.hpp"

#include <stdexcept>

namespace joinery::server {

Tls Certificates::for_listening(const std::string& flags, const TlsFiles& files) {
  return files.certificate.empty() ? nullptr : keep(flags, files, [=] { return load_tls(files); });
}

Tls Certificates::for_dialing(const std::string& flags, const TlsFiles& files,
                              const std::string& host, bool trusts_system_too) {
  return keep(flags, files, [=] {
    Tls tls = tls_for(host, files);
    if (trusts_system_too) trust_system_too(tls);
    return tls;
  });
}

Tls Certificates::keep(const std::string& flags, const TlsFiles& files,
                       const std::function<Tls()>& load) {
  const auto make = [=, this] {
    Tls tls = load();
    if (const auto expiry = expiry_of(files.certificate)) expiries_[flags + "-cert"] = *expiry;
    if (const auto expiry = expiry_of(files.authority)) expiries_[flags + "-ca"] = *expiry;
    return tls;
  };
  return kept_.emplace_back(make(), make).tls;
}

std::vector<std::string> Certificates::reload() {
  std::vector<std::string> failures;
  for (const Kept& kept : kept_) {
    try {
      *kept.tls = *kept.make();
    } catch (const std::invalid_argument& error) {
      if (std::ranges::count(failures, error.what()) == 0) failures.emplace_back(error.what());
    }
  }
  return failures;
}

}  // namespace joinery::server
