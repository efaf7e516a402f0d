from cryptography.hazmat.primitives import hashes, hmac, keywrap
from cryptography.hazmat.primitives.ciphers.aead import AESGCM


def encrypt(test):
    raw = {name: bytes.fromhex(test[name]) for name in test.keys() - {"algorithm", "type"}}
    if test["type"] == "AeadTest":
        sealed = AESGCM(raw["key"]).encrypt(raw["iv"], raw["msg"], raw["aad"])
        return {"ct": sealed[:-16], "tag": sealed[-16:]}
    if test["type"] == "KeywrapTest":
        return keywrap.aes_key_wrap(raw["key"], raw["msg"])
    mac = hmac.HMAC(raw["key"], hashes.SHA256())
    mac.update(raw["msg"])
    return mac.finalize()
