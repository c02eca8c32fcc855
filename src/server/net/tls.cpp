#include "server/net/tls.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>

namespace joinery::server {
namespace {

void check(int result, std::string_view role, const std::string& file) {
  if (result == 1) return;
  const auto code = ERR_get_error();
  const char* reason = ERR_reason_error_string(code);
  throw std::invalid_argument(fmt::format(
      "{}: cannot be used as {}, in PEM with no passphrase: {}", file, role,
      reason == nullptr ? std::generic_category().message(ERR_GET_REASON(code)) : reason));
}

Tls context_of(const TlsFiles& files) {
  Tls tls(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(tls.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(tls.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(tls.get(), 0);
  SSL_CTX_set_session_cache_mode(tls.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_default_passwd_cb(tls.get(), [](char*, int, int, void*) { return 0; });  // No prompt.

  if (!files.certificate.empty()) {
    check(SSL_CTX_use_certificate_chain_file(tls.get(), files.certificate.c_str()), "a certificate",
          files.certificate);
    check(SSL_CTX_use_PrivateKey_file(tls.get(), files.key.c_str(), SSL_FILETYPE_PEM),
          "the certificate's key", files.key);
    check(SSL_CTX_check_private_key(tls.get()), "the certificate's key", files.key);
  }
  if (!files.authority.empty()) {
    check(SSL_CTX_load_verify_file(tls.get(), files.authority.c_str()),
          "an authority's certificate", files.authority);
    SSL_CTX_set_verify(tls.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return tls;
}

}  // namespace

Tls load_tls(const TlsFiles& files) {
  return files.certificate.empty() ? nullptr : context_of(files);
}

Tls tls_for(const std::string& host, const TlsFiles& files) {
  Tls tls = context_of(files);
  if (files.authority.empty()) SSL_CTX_set_default_verify_paths(tls.get());
  SSL_CTX_set_verify(tls.get(), SSL_VERIFY_PEER, nullptr);
  X509_VERIFY_PARAM* demands = SSL_CTX_get0_param(tls.get());
  if (X509_VERIFY_PARAM_set1_ip_asc(demands, host.c_str()) != 1)
    X509_VERIFY_PARAM_set1_host(demands, host.c_str(), host.size());
  return tls;
}

}  // namespace joinery::server
