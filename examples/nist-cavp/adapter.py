"""hashlib and cryptography. Inputs come as hex, and vecrun compares returned bytes as hex."""

import hashlib
from binascii import unhexlify

from cryptography.hazmat.primitives.ciphers import Cipher, modes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM
from cryptography.hazmat.primitives.ciphers.algorithms import AES


def sha256(message: str, bits: int) -> bytes:
    return hashlib.sha256(unhexlify(message)[: bits // 8]).digest()


def cbc(encrypt: bool, key: str, iv: str, data: str) -> bytes:
    cipher = Cipher(AES(unhexlify(key)), modes.CBC(unhexlify(iv)))
    context = cipher.encryptor() if encrypt else cipher.decryptor()
    return context.update(unhexlify(data)) + context.finalize()


def ccm_decrypt(key: str, nonce: str, aad: str, data: str, tag_length: int) -> bytes:
    cipher = AESCCM(unhexlify(key), tag_length)
    return cipher.decrypt(unhexlify(nonce), unhexlify(data), unhexlify(aad))


def gcm_decrypt(key: str, iv: str, aad: str, data: str, tag: str) -> bytes:
    mode = modes.GCM(unhexlify(iv), unhexlify(tag), min_tag_length=4)
    context = Cipher(AES(unhexlify(key)), mode).decryptor()
    context.authenticate_additional_data(unhexlify(aad))
    return context.update(unhexlify(data)) + context.finalize()
