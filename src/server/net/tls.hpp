#pragma once

#include "server/options.hpp"

#include <memory>

struct ssl_ctx_st;

namespace joinery::server {

/// What one end of TLS connections proves and demands. Null stands for no TLS.
using Tls = std::shared_ptr<ssl_ctx_st>;

/// Throws `std::invalid_argument`, naming the file that cannot be used.
Tls load_tls(const TlsFiles& files);

/// For dialing a server whose certificate has to name this host. With no authority, the system's
/// are trusted.
Tls tls_for(const std::string& host, const TlsFiles& files);

}  // namespace joinery::server
