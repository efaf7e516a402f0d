from kyber_py import ml_kem


def answer(test):
    scheme = getattr(ml_kem, test["parameterSet"].replace("-", "_"))
    ek, dk = scheme.key_derive(bytes.fromhex(test["d"] + test["z"]))
    return {"ek": ek, "dk": dk}
