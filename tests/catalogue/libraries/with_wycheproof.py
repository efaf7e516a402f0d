from cryptography.hazmat.primitives import hashes, hmac, keywrap
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from kyber_py.ml_kem import ML_KEM_512


def answer(test):
    kind = test["type"]
    raw = {name: bytes.fromhex(test[name]) for name in test.keys() - {"algorithm", "type"}}
    if kind == "AeadTest":
        return AESGCM(raw["key"]).decrypt(raw["iv"], raw["ct"] + raw["tag"], raw["aad"])
    if kind == "KeywrapTest" and "msg" in raw:
        return keywrap.aes_key_wrap(raw["key"], raw["msg"])
    if kind == "KeywrapTest":
        return keywrap.aes_key_unwrap(raw["key"], raw["ct"])
    if kind == "MacTest":
        mac = hmac.HMAC(raw["key"], hashes.SHA256())
        mac.update(raw["msg"])
        return mac.verify(raw["tag"])
    ek, dk = ML_KEM_512.key_derive(raw["seed"])
    return {"ek": ek} | ({"K": ML_KEM_512.decaps(dk, raw["c"])} if "c" in raw else {"dk": dk})
