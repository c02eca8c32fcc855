#include "admin/pinned_certificate.hpp"

#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <stdexcept>

namespace joinery::admin {
namespace {

int is_pinned(X509_STORE_CTX* shown, void* pinned) {
  if (X509_cmp(X509_STORE_CTX_get0_cert(shown), static_cast<X509*>(pinned)) == 0) return 1;
  X509_STORE_CTX_set_error(shown, X509_V_ERR_CERT_UNTRUSTED);
  return 0;
}

}  // namespace

server::Tls tls_pinned_to(const std::string& certificate, const server::TlsFiles& own) {
  const std::unique_ptr<BIO, int (*)(BIO*)> file(BIO_new_file(certificate.c_str(), "r"), BIO_free);
  const std::shared_ptr<X509> pinned(
      file ? PEM_read_bio_X509(file.get(), nullptr, nullptr, nullptr) : nullptr, X509_free);
  if (!pinned)
    throw std::invalid_argument(certificate + ": cannot be read as a certificate in PEM");

  server::Tls tls = server::tls_for("localhost", own);
  // The store is only there to keep the certificate for as long as any connection needs it.
  SSL_CTX_set_cert_store(tls->current.get(), X509_STORE_new());
  if (X509_STORE_add_cert(SSL_CTX_get_cert_store(tls->current.get()), pinned.get()) != 1)
    throw std::bad_alloc();
  SSL_CTX_set_cert_verify_callback(tls->current.get(), is_pinned, pinned.get());
  return tls;
}

}  // namespace joinery::admin
