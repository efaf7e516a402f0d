from mnemonic import Mnemonic


def derive(test):
    sentence = Mnemonic(test["language"]).to_mnemonic(bytes.fromhex(test["entropy"]))
    seed = Mnemonic.to_seed(sentence, test["passphrase"])
    return {"mnemonic": sentence, "seed": seed, "xprv": Mnemonic.to_hd_master_key(seed)}
