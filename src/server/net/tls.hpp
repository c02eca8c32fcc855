#pragma once

#include "server/options.hpp"

#include <memory>
#include <optional>

struct ssl_ctx_st;
struct ssl_st;

namespace joinery::server {

/// What one end of TLS connections proves and demands. It may be replaced, for new connections.
struct TlsContext {
  std::shared_ptr<ssl_ctx_st> current;
};

/// Null stands for no TLS.
using Tls = std::shared_ptr<TlsContext>;

/// Throws `std::invalid_argument`, naming the file that cannot be used.
Tls load_tls(const TlsFiles& files);

/// For dialing a server whose certificate has to name this host. With no authority, the system's
/// are trusted.
Tls tls_for(const std::string& host, const TlsFiles& files);

/// Adds the system's authorities to the one that was given.
void trust_system_too(const Tls& tls);

/// When the first of the file's certificates expires, in seconds since 1970.
std::optional<std::int64_t> expiry_of(const std::string& file);

/// Whether the other end's certificate has that name, as its common name or an alternative one.
bool is_certified_as(ssl_st& session, std::string_view name);

/// What to add to OpenSSL's own words for an error, such as why a certificate was refused. It is
/// empty, or begins with a colon.
std::string tls_failure_detail(ssl_st& session, int error);

}  // namespace joinery::server
