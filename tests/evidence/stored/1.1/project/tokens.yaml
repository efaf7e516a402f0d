format: vecrun/1
profile: jws
keys:
  alice:  # The first test key of RFC 8032.
    algorithm: ed25519
    seed_hex: "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
    public_key_hex: "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
vectors:
  - id: ok
    inputs: {signer: alice, header: {alg: EdDSA}, claims: {aud: shop}}
    expected: {}
  - id: unsigned
    inputs: {based_on: ok}
    patch: [{op: replace, path: /signature, value: ""}]
    expected: {verdict: invalid}
  - id: forged
    inputs: {based_on: ok}
    patch: [{op: add, path: /claims/admin, value: true}]
    expected: {verdict: invalid}
