#include "server/net/tls.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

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
  ERR_clear_error();
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_default_passwd_cb(context.get(),
                                [](char*, int, int, void*) { return 0; });  // No prompt.

  if (!files.certificate.empty()) {
    check(SSL_CTX_use_certificate_chain_file(context.get(), files.certificate.c_str()),
          "a certificate", files.certificate);
    check(SSL_CTX_use_PrivateKey_file(context.get(), files.key.c_str(), SSL_FILETYPE_PEM),
          "the certificate's key", files.key);
    check(SSL_CTX_check_private_key(context.get()), "the certificate's key", files.key);
  }
  if (!files.authority.empty()) {
    check(SSL_CTX_load_verify_file(context.get(), files.authority.c_str()),
          "an authority's certificate", files.authority);
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return std::make_shared<TlsContext>(context);
}

// OpenSSL's words for the usual reasons do not say what to change.
const char* advice_on(long verdict) {
  switch (verdict) {
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_CERT_SIGNATURE_FAILURE:
      return "; no authority that is trusted here has signed it: see the --...tls-ca flag";
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return "; its subjectAltName has to list the host as it was dialed";
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return "; renew it, or check this machine's clock";
    case X509_V_ERR_INVALID_PURPOSE:
      return "; its extendedKeyUsage needs serverAuth to be dialed, and clientAuth to dial";
    default:
      return "";
  }
}

}  // namespace

Tls load_tls(const TlsFiles& files) {
  return files.certificate.empty() ? nullptr : context_of(files);
}

Tls tls_for(const std::string& host, const TlsFiles& files) {
  Tls tls = context_of(files);
  if (files.authority.empty()) trust_system_too(tls);
  SSL_CTX_set_verify(tls->current.get(), SSL_VERIFY_PEER, nullptr);
  X509_VERIFY_PARAM* demands = SSL_CTX_get0_param(tls->current.get());
  if (X509_VERIFY_PARAM_set1_ip_asc(demands, host.c_str()) != 1)
    X509_VERIFY_PARAM_set1_host(demands, host.c_str(), host.size());
  return tls;
}

void trust_system_too(const Tls& tls) { SSL_CTX_set_default_verify_paths(tls->current.get()); }

std::optional<std::int64_t> expiry_of(const std::string& file) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(BIO_new_file(file.c_str(), "r"), BIO_free);
  std::optional<std::int64_t> first;
  while (X509* certificate =
             pem ? PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr) : nullptr) {
    std::tm time{};
    ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &time);
    X509_free(certificate);
    first = std::min<std::int64_t>(first.value_or(INT64_MAX), timegm(&time));
  }
  ERR_clear_error();  // The file's end counts as one.
  return first;
}

bool is_certified_as(ssl_st& session, std::string_view name) {
  X509* certificate = SSL_get0_peer_certificate(&session);
  // To OpenSSL, a name that begins with a dot stands for any below it.
  return certificate != nullptr && !name.empty() && !name.starts_with('.') &&
         X509_check_host(certificate, name.data(), name.size(),
                         X509_CHECK_FLAG_NO_WILDCARDS | X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT,
                         nullptr) == 1;
}

std::string tls_failure_detail(ssl_st& session, int error) {
  switch (ERR_GET_REASON(static_cast<unsigned>(error))) {
    case SSL_R_CERTIFICATE_VERIFY_FAILED: {
      const long verdict = SSL_get_verify_result(&session);
      return fmt::format(": the other end's certificate is refused: {}{}",
                         X509_verify_cert_error_string(verdict), advice_on(verdict));
    }
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
    case SSL_R_SSLV3_ALERT_UNSUPPORTED_CERTIFICATE:
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
      return ": the other end refuses this end's certificate, or the lack of one; see its log";
    case SSL_R_WRONG_VERSION_NUMBER:
      return ": the other end does not use TLS";
    default:
      return "";
  }
}

}  // namespace joinery::server
