"""Encrypts a fingerprint file under the key in `KBPUBLIC_KEY`.

The file is a signature, a version byte, a salt, and the compressed content under AES-256-GCM. Its
key is derived by scrypt with that salt, which is new for each file.
"""

import os
import zlib
from functools import lru_cache
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from kbpublic.base.errors import KbError
from kbpublic.canon.sealed import SIGNATURE

KEY_VARIABLE = "KBPUBLIC_KEY"

_VERSION = 1
_SHORTEST_KEY = 16
_SALT_BYTES = 16
_HEADER_BYTES = len(SIGNATURE) + 1 + _SALT_BYTES
# The file's size tells the canon's only to within this.
_PADDED_TO = 64 * 1024
_NEW_KEY = 'python -c "import secrets; print(secrets.token_hex(32))"'


def key_for_writing() -> str:
    key = _key()
    if len(key) < _SHORTEST_KEY:
        raise KbError(
            f"{KEY_VARIABLE} is {'too short' if key else 'not set'}. Set it to a random key of "
            f"{_SHORTEST_KEY} characters or more, as from: {_NEW_KEY}"
        )
    return key


def seal(content: bytes, key: str) -> bytes:
    header = SIGNATURE + bytes([_VERSION]) + os.urandom(_SALT_BYTES)
    packed = zlib.compress(content)
    cipher, nonce = _cipher(key, header[-_SALT_BYTES:])
    return header + cipher.encrypt(nonce, packed + bytes(-len(packed) % _PADDED_TO), header)


def unseal(file: Path) -> bytes:
    if not (key := _key()):
        raise KbError(
            f"{file} is a fingerprint file, and {KEY_VARIABLE} is not set. Set it to the key that "
            "the file was written with."
        )
    data = file.read_bytes()
    header, body = data[:_HEADER_BYTES], data[_HEADER_BYTES:]
    if body and (version := header[len(SIGNATURE)]) > _VERSION:
        raise KbError(f"{file} has version {version}, which is too new. Upgrade kbpublic.")
    cipher, nonce = _cipher(key, header[-_SALT_BYTES:])
    try:
        return zlib.decompressobj().decompress(cipher.decrypt(nonce, body, header))
    except InvalidTag:
        raise KbError(
            f"Cannot open {file}: {KEY_VARIABLE} is not the key that it was written with, or the "
            "file is damaged. Correct the key, or write it again with `kbpublic fingerprints`."
        ) from None


def _key() -> str:
    """A pasted secret often ends in a line break."""
    return os.environ.get(KEY_VARIABLE, "").strip()


@lru_cache(maxsize=8)
def _cipher(key: str, salt: bytes) -> tuple[AESGCM, bytes]:
    """With its nonce: a derived key encrypts one message only."""
    derived = Scrypt(salt, length=44, n=2**16, r=8, p=1).derive(key.encode("utf-8", "replace"))
    return AESGCM(derived[:32]), derived[32:]
