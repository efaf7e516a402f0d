"""The vectors of the shipped suite, each with its verdict stated. Gaps files hold these ids."""

from typing import Any

from .builder import Builder
from .mint import sigil_of, signature

ALPHA = "genesis-alpha-valid"
BETA = "genesis-beta-valid"
REPLY = "reply-valid"
BORN_BETA = "birth-alpha-beta"
BORN_GAMMA = "birth-beta-gamma"

MAX_INTEGER = 2**53 - 1
GROUP_ORDER = 2**252 + 27742317777372353535851937790883648493  # RFC 8032's L

# The formatter would spread each of these calls over a dozen lines.
# fmt: off


def vectors() -> list[dict[str, Any]]:
    suite = Builder()
    for tag, add in [
        ("chain", _chains),
        ("form", _form),
        ("canonical", _canonical_form),
        ("integrity", _integrity),
        ("replay", _replays),
        ("lineage", _lineage),
        ("order", _order_of_checks),
    ]:
        suite.tag = tag
        add(suite)
    return list(suite.vectors.values())


def _chains(s: Builder) -> None:
    s.signed(ALPHA, "valid", "The plainest envelope: a message that starts a chain")
    s.signed(BETA, "valid", "A second chain, from another key", by="beta")
    s.signed(REPLY, "valid", "Another sender continues a chain", by="beta", after=ALPHA)
    s.signed("third-in-chain", "valid",
             "The trace is the genesis's id; only the parent need be known, and ts may go back",
             after=REPLY, ts=0)
    s.derived("genesis-foreign-trace", "genesis-trace-mismatch",
              "A genesis's trace is outside its hash, so changing it is not tampering",
              ALPHA, {"trace": s.id_of(BETA)})
    s.derived("parent-never-seen", "unknown-parent", "A reply arrives first", REPLY, given=[])
    s.derived("parent-unknown-in-known-trace", "unknown-parent",
              "Knowing the genesis does not stand in for the parent",
              "third-in-chain", given=[ALPHA])
    s.signed("trace-of-other-chain", "parent-trace-mismatch",
             "The parent is in one known chain, and the trace names another",
             after=ALPHA, trace=s.id_of(BETA), given=[ALPHA, BETA])
    s.signed("trace-is-parent-id", "parent-trace-mismatch",
             "The trace names the parent, not the parent's genesis",
             after=REPLY, trace=s.id_of(REPLY))


def _form(s: Builder) -> None:
    s.signed("integers-as-floats", "valid", "1.0 is an integer, and hashes as 1", v=1.0, ts=7.0)
    s.signed("largest-integers", "valid", "2^53-1 is allowed, either way",
             ts=MAX_INTEGER, payload=[MAX_INTEGER, -MAX_INTEGER])
    s.signed("payload-null", "valid", "A null payload is not a missing one", payload=None)

    # Each is signed with its flaw, so a verifier that overlooks the flaw says `valid`.
    flaws: list[tuple[str, str, dict[str, Any]]] = [
        ("missing-payload", "Every member is required", {"without": "payload"}),
        ("extra-member", "No other member is allowed, even a signed one", {"note": "hi"}),
        ("version-0", "There is no version before 1", {"v": 0}),
        ("version-2", "There is only version 1", {"v": 2}),
        ("version-true", "true is not 1", {"v": True}),
        ("type", "The type is message or birth", {"type": "Message"}),
        ("sigil-prefix", "A sigil starts with sg1", {"from": "sg2" + sigil_of("alpha")[3:]}),
        ("nonce-short", "A nonce has 16 bytes, not 15", {"nonce": "ab" * 15}),
        ("nonce-upper-case", "Hex is lower case", {"nonce": "AB" * 16}),
        ("nonce-newline", "Many regex engines let $ match before a final newline",
         {"nonce": "ab" * 16 + "\n"}),
        ("ts-negative", "ts starts at 0", {"ts": -1}),
        ("ts-fraction", "ts is an integer", {"ts": 1.5}),
        ("ts-true", "true is not an integer", {"ts": True}),
        ("ts-too-large", "ts ends at 2^53-1, however it is spelt", {"ts": 1e21}),
        ("parent-empty", "Only null marks a genesis", {"parent": "", "trace": s.id_of(ALPHA)}),
        ("birth-null-payload", "A birth's payload is an object",
         {"type": "birth", "payload": None}),
        ("birth-child", "A birth's child is a sigil",
         {"type": "birth", "payload": {"child": "beta"}}),
        ("surrogate-in-text", "A lone high surrogate", {"payload": ["\ud83d"]}),
        ("surrogate-in-name", "A lone low surrogate in a member's name",
         {"payload": {"\ude00": 1}}),
        ("integer-too-large", "The literal 2^53, inside the payload",
         {"payload": {"n": [MAX_INTEGER + 1]}}),
        ("integer-too-small", "The literal -2^53", {"payload": -MAX_INTEGER - 1}),
    ]
    for name, description, members in flaws:
        s.signed(f"malformed-{name}", "malformed", description, **members)

    replaced: list[tuple[str, str, str, Any]] = [
        ("trace-null", "Only the hashed body of a genesis has a null trace", "/trace", None),
        ("id-upper-case", "The right hash in the wrong case", "/id", s.id_of(ALPHA).upper()),
        ("sig-short", "A signature has 64 bytes", "/sig", s.sig_of(ALPHA)[:-2]),
        ("not-an-object", "An envelope is an object", "", []),
    ]
    for name, description, path, value in replaced:
        s.derived(f"malformed-{name}", "malformed", description,
                  ALPHA, patch=[{"op": "replace", "path": path, "value": value}])


def _canonical_form(s: Builder) -> None:
    astral = {"\ufb33": "dalet", "\U0001f600": "grin", "\u20ac": "euro"}
    payloads: list[tuple[str, str, Any]] = [
        ("utf16-order", "U+1F600 sorts before U+FB33, because its first UTF-16 unit is D83D",
         astral),
        ("nested-order", "Members sort at every depth, without a locale; arrays keep their order",
         {"b": [{"z": 1, "Z": 2}, {}, []], "\u00e9": 3, "aa": True, "a": False, "": None}),
        ("digit-names", "Names sort as text, though JavaScript lists 9 before 10",
         {"9": 1, "10": 2, "-1": 3}),
        ("unescaped-order", "Names sort before they are escaped", {"A": 1, "\n": 2, '"': 3}),
        ("proto-name", "__proto__ is a member like any other", {"__proto__": {"a": 1}}),
        ("escapes", "Short escapes where JSON has them, else \\u00xx in lower case",
         '\x00\b\t\n\x0b\f\r\x1f"\\'),
        ("no-escapes", "The slash, HTML's specials, DEL, U+2028 and astral text stay literal",
         "/<>&'\x7f\x80\u2028\u2029\U0001f600"),
        ("no-normalisation", "Composed and decomposed text stay apart",
         {"\u00c5": "\u212b", "A\u030a": "e\u0301"}),
        ("whole-floats", "No .0, and no minus on zero", [-0.0, 0.0, 1.0, -100.0]),
        ("large-numbers", "Beyond 2^53-1 a float literal is fine; exponents start at 1e21",
         [9007199254740992.0, 1e16, 1.2345678901234568e20, 1e21, 1e23, 1.7976931348623157e308]),
        ("small-numbers", "Exponents start below 1e-6, and have no leading zero",
         [1e-5, 1e-6, 1e-7, -1.5e-9, 5e-324]),
        ("shortest-digits", "The fewest digits that read back as the same double",
         [0.1, 0.30000000000000004, 333333333.3333333, 4.35]),
    ]
    for name, description, payload in payloads:
        s.signed(f"canonical-{name}", "valid", description, payload=payload)
    s.signed("hashed-in-code-point-order", "tampered",
             "The sender ordered members by code point, so its id is of other bytes",
             payload=astral, order="utf-8")


def _integrity(s: Builder) -> None:
    s.derived("tampered-genesis", "tampered", "The payload changed after signing",
              ALPHA, {"payload": {"text": "bye"}})
    s.derived("tampered-sender", "tampered", "Another known key claims the envelope",
              ALPHA, {"from": sigil_of("beta")})
    s.derived("tampered-trace", "tampered", "Outside a genesis, the hash covers the trace",
              REPLY, {"trace": s.id_of(BETA)})
    s.derived("signer-not-in-key-map", "unknown-signer", "Soundly signed, by a stranger",
              ALPHA, known_keys=["beta", "gamma"])

    id_hex, sig = s.id_of(ALPHA), bytes.fromhex(s.sig_of(ALPHA))
    unreduced = int.from_bytes(sig[32:], "little") + GROUP_ORDER
    for name, description, sig_hex in [
        ("by-other-key", "Signed by a known key that is not the sender's",
         signature("beta", bytes.fromhex(id_hex))),
        ("of-hex-text", "Signs the id's 64 characters, not its 32 bytes",
         signature("alpha", id_hex.encode())),
        ("unreduced-scalar", "S + L meets the curve equation, but RFC 8032 requires S < L",
         (sig[:32] + unreduced.to_bytes(32, "little")).hex()),
    ]:
        s.derived(f"signature-{name}", "bad-signature", description, ALPHA, sig_hex=sig_hex)


def _replays(s: Builder) -> None:
    again = {"submission_index": 2}
    s.derived("replay-genesis", "replayed-nonce", "The same genesis, a second time", ALPHA, again)
    s.derived("replay-reply", "replayed-nonce", "The same reply, a second time", REPLY, again)
    s.derived("replay-utf16-order", "replayed-nonce",
              "A replay that only a verifier with the right member order gets far enough to see",
              "canonical-utf16-order", again)
    s.signed("cross-trace-replay", "replayed-nonce",
             "A nonce is spent in every chain, not just in the one that used it",
             after=BETA, nonce=s.nonce_of(ALPHA), given=[ALPHA, BETA])
    s.signed("nonce-of-other-sender", "valid", "Each sender has its own nonces",
             by="gamma", after=ALPHA, nonce=s.nonce_of(ALPHA))


def _lineage(s: Builder) -> None:
    cycle, family = "rejected-lineage-cycle", [BORN_BETA, BORN_GAMMA]
    s.signed(BORN_BETA, "valid", "A genesis can be a birth", child="beta")
    s.signed(BORN_GAMMA, "valid", "A child has a child", by="beta", child="gamma", after=BORN_BETA)
    s.signed("birth-of-descendant", "valid", "A second path to a grandchild is no cycle",
             child="gamma", after=BORN_GAMMA, given=family)
    s.signed("birth-second-parent", "valid",
             "A child may have two parents, and a birth's payload may say more",
             by="delta", type="birth", payload={"child": sigil_of("beta"), "note": "adopted"},
             given=[BORN_BETA])
    s.signed("message-naming-ancestor", "valid", "Outside a birth, child means nothing",
             by="beta", after=BORN_BETA, payload={"child": sigil_of("alpha")})
    s.signed("lineage-self-birth", cycle, "The sender is its own child", child="alpha")
    s.signed("lineage-cycle-birth", cycle, "The child is the sender's parent",
             by="beta", child="alpha", after=BORN_BETA)
    s.signed("lineage-cycle-grandparent", cycle,
             "The child is the sender's grandparent, by births in another chain",
             by="gamma", child="alpha", given=family)
    for nth, parent in [("first", "alpha"), ("second", "delta")]:
        s.signed(f"lineage-cycle-{nth}-parent", cycle,
                 f"The child is the {nth} of the sender's two parents",
                 by="beta", child=parent, given=[BORN_BETA, "birth-second-parent"])


def _order_of_checks(s: Builder) -> None:
    """Each vector fails two checks that are next to each other, and the earlier one decides."""
    s.derived("order-malformed-before-tampered", "malformed",
              "Changed after signing, to a value of the wrong form", ALPHA, {"ts": "1"})
    s.derived("order-tampered-before-signer", "tampered", "Altered, and from a stranger",
              "tampered-genesis", known_keys=["beta"])
    s.derived("order-signer-before-signature", "unknown-signer",
              "Badly signed, and from a stranger", "signature-by-other-key", known_keys=["beta"])
    s.derived("order-signature-before-genesis-trace", "bad-signature",
              "Badly signed, and with a foreign trace",
              "signature-by-other-key", {"trace": s.id_of(BETA)})
    # A genesis has check 5, and other envelopes 6 and 7, so both are tried against 4 and 8.
    s.derived("order-signature-before-parent", "bad-signature", "Badly signed, and an orphan",
              "parent-never-seen", sig_hex=s.sig_of(BETA))
    s.derived("order-genesis-trace-before-replay", "genesis-trace-mismatch",
              "A foreign trace, and a spent nonce",
              "genesis-foreign-trace", {"submission_index": 2})
    s.derived("order-parent-before-parent-trace", "unknown-parent",
              "An orphan whose trace is also not its parent's",
              "trace-of-other-chain", given=[BETA])
    s.derived("order-parent-trace-before-replay", "parent-trace-mismatch",
              "The wrong trace, and a spent nonce",
              "trace-of-other-chain", {"submission_index": 2})
    s.derived("order-replay-before-lineage", "replayed-nonce", "A spent nonce, and a cycle",
              "lineage-cycle-birth", {"submission_index": 2})
