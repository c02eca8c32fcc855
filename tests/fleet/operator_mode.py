"""Throwaway keys and tokens for a NATS that trusts an operator, made with the openssl program."""

import base64
import binascii
import json
import os
import subprocess

PRIVATE_KEY_DER = bytes.fromhex("302e020100300506032b657004220420")


def nkey(prefix, key):
    data = bytes(prefix) + key
    checksum = binascii.crc_hqx(data, 0).to_bytes(2, "little")
    return base64.b32encode(data + checksum).decode().strip("=")


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().strip("=")


class Key:
    """`letter` is what its public form begins with: O, A or U."""

    def __init__(self, folder, letter):
        seed, kind = os.urandom(32), (ord(letter) - ord("A")) << 3
        self.path = folder / f"{seed.hex()[:8]}.der"
        self.path.write_bytes(PRIVATE_KEY_DER + seed)
        self.public = nkey([kind], subprocess.check_output(
            ["openssl", "pkey", "-inform", "DER", "-in", self.path, "-pubout", "-outform", "DER"]
        )[-32:])
        self.seed = nkey([18 << 3 | kind >> 5, (kind & 31) << 3], seed)

    def vouch_for(self, subject, **claims):
        parts = [{"typ": "JWT", "alg": "ed25519-nkey"},
                 {"iss": self.public, "sub": subject.public, "nats": {"version": 2, **claims}}]
        text = ".".join(encoded(json.dumps(part).encode()) for part in parts)
        self.path.with_suffix(".text").write_text(text)
        return text + "." + encoded(subprocess.check_output(
            ["openssl", "pkeyutl", "-sign", "-rawin", "-keyform", "DER", "-inkey", self.path,
             "-in", self.path.with_suffix(".text")]))


def operator_and_user(folder, **storage):
    """A server's configuration, and a .creds file that it accepts."""
    operator, system, account, user = (Key(folder, letter) for letter in "OAAU")
    unlimited = dict.fromkeys(["subs", "data", "payload"], -1)
    limits = {**unlimited, "conn": -1, **(storage or {"disk_storage": -1, "mem_storage": -1})}
    (folder / "user.creds").write_text(
        f"-----BEGIN NATS USER JWT-----\n{account.vouch_for(user, type='user', **unlimited)}\n"
        "------END NATS USER JWT------\n\n"
        f"-----BEGIN USER NKEY SEED-----\n{user.seed}\n------END USER NKEY SEED------\n")
    return f"""
        operator: {operator.vouch_for(operator, type="operator")}
        system_account: {system.public}
        resolver: MEMORY
        resolver_preload {{
            {system.public}: {operator.vouch_for(system, type="account")}
            {account.public}: {operator.vouch_for(account, type="account", limits=limits)}
        }}""", folder / "user.creds"
