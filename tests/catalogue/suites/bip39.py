from plain_loops import json_of, lines

NOTICES_NEW_FIELDS = False
SAMPLE = {
    "vectors.json": lines(
        {"english": [["00", "apple", "01", "lemon"]], "czech": [["02", "grape", "03", "melon"]]}
    )
}


def loop(root):
    for language, tests in json_of(root / "vectors.json").items():
        for entropy, mnemonic, seed, xprv in tests:
            asked = {"language": language, "entropy": entropy, "passphrase": "TREZOR"}
            yield None, asked, {"mnemonic": mnemonic, "seed": bytes.fromhex(seed), "xprv": xprv}
