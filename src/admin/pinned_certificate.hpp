#pragma once

#include "server/net/tls.hpp"

namespace joinery::admin {

/// For dialing a server that has to show the very certificate in this file, whoever signed it and
/// whatever it names. `own` is what to show in return. Throws `std::invalid_argument`.
server::Tls tls_pinned_to(const std::string& certificate, const server::TlsFiles& own);

}  // namespace joinery::admin
