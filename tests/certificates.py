"""Throwaway certificates, made with the openssl program."""

import ssl

from program import execute


class Authority:
    def __init__(self, folder, name="authority"):
        self.folder = folder
        self.certificate, self.key = self._make(name)

    def _make(self, name, *more):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        execute("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "group:P-256", "-noenc",
                "-subj", f"/CN={name}", "-keyout", key, "-out", certificate, *more)
        return certificate, key

    def issue(self, name):
        """A certificate and its key."""
        return self._make(name, "-CA", self.certificate, "-CAkey", self.key,
                          "-addext", "subjectAltName=DNS:localhost",
                          "-addext", "basicConstraints=CA:FALSE")

    def flags(self, name, prefix="--tls", mutual=False):
        certificate, key = self.issue(name)
        authority = [f"{prefix}-ca", self.certificate] if mutual else []
        return [f"{prefix}-cert", certificate, f"{prefix}-key", key, *authority]

    def trusting_client(self):
        return ssl.create_default_context(cafile=self.certificate)
