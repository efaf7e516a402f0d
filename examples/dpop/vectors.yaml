format: vecrun/1
version: "1.0"
description: >-
  DPoP proofs (RFC 9449), as a server checks them. `token` is the value of the DPoP header field, and
  `method` and `uri` are those of the request. `now` is the server's time, from which `iat` may differ
  by `window` seconds, and `algorithms` are those that it accepts. Where present, `nonce` is the one
  that the server provided, `access_token` came with the request, and `jkt` is the thumbprint of the key
  to which that token is bound. A tag such as check-4 names an item of section 4.3.
profile: jws

requirements:
  check-1: A request carries one DPoP header field at most.
  check-2: That field holds one JWT, which is well formed.
  check-3: The proof has every claim that section 4.2 requires.
  check-4: The header's typ is dpop+jwt.
  check-5: The header's alg is an asymmetric signature that the server accepts, and never none.
  check-6: The public key in the header's jwk verifies the signature.
  check-7: The header's jwk holds no private key.
  check-8: The claim htm is the request's method.
  check-9: The claim htu is the request's URI, without its query and fragment.
  check-10: Where the server provided a nonce, the claim nonce repeats it.
  check-11: The proof was made within the window of time that the server allows.
  check-12: With an access token, ath is that token's hash, and the proof's key is the token's bound key.
  replay: A server that looks for replays accepts each proof only once (section 11.1).

# These keys are for tests, and are no secret.
keys:
  client:
    algorithm: p-256
    seed_hex: "75092a2138a38347e8d0bb6ddc4e4e879209c7cd0a419800a279d54f04fc3687"
    public_key_hex: "03b9dbab354b9c1b31acd6e7a4c51a91e798eeceabc41e8f2f16941d9b5b2559c5"
  other:
    algorithm: p-256
    seed_hex: "9b8de49047609ac68d6366b02855e5e71db966f4120bc99ae8ae6eccc3702a04"
    public_key_hex: "0321fd594b95a19b0b6a03635f1d986b59bfd9f4c9d5dbcedb4010abad3d771a4a"
  edwards:
    algorithm: ed25519
    seed_hex: "a3cbab5f4d208624b8df5f3091e3907aac44186b947eedbc374c0cf2f77e1f51"
    public_key_hex: "fc2f2f2070fb9ac8e7e534d0cd7b76011f4c36f3afb2e48b8abd0dd00517b92b"
  shared:
    algorithm: hmac-sha256
    seed_hex: "5f35ec062a9d93e8c2060122a091fc7d1e1e5cf08191e1d1592b1f8ed510137f"

vectors:
  # Proofs that a server accepts. Each of the others differs from one of these in one way.

  - id: token-request
    description: A proof with only what is required.
    inputs:
      signer: client
      header: {typ: dpop+jwt, alg: ES256, jwk: {$key: client, as: public_key_jwk}}
      claims: {jti: Xq7mT2vLw9RbK4nZ, htm: POST, htu: "https://as.example/token", iat: 1700000000}
      method: POST
      uri: https://as.example/token
      now: 1700000005
      window: 60
      algorithms: [ES256, EdDSA]
    expected: {verdict: valid}

  - id: rfc-figure-2
    description: The proof that RFC 9449 prints in its figure 2.
    inputs:
      token: eyJ0eXAiOiJkcG9wK2p3dCIsImFsZyI6IkVTMjU2IiwiandrIjp7Imt0eSI6IkVDIiwieCI6Imw4dEZyaHgtMzR0VjNoUklDUkRZOXpDa0RscEJoRjQyVVFVZldWQVdCRnMiLCJ5IjoiOVZFNGpmX09rX282NHpiVFRsY3VOSmFqSG10NnY5VERWclUwQ2R2R1JEQSIsImNydiI6IlAtMjU2In19.eyJqdGkiOiItQndDM0VTYzZhY2MybFRjIiwiaHRtIjoiUE9TVCIsImh0dSI6Imh0dHBzOi8vc2VydmVyLmV4YW1wbGUuY29tL3Rva2VuIiwiaWF0IjoxNTYyMjYyNjE2fQ.2-GxA6T8lP4vfrg8v-FdWP0A0zdrj8igiMLvqRMUvwnQg4PtFLbdLXiOSsX0x7NVY-FNyJK70nfbV37xRZT3Lg
      method: POST
      uri: https://server.example.com/token
      now: 1562262620
      window: 60
      algorithms: [ES256]
    expected: {verdict: valid}

  - id: eddsa
    description: A proof by an Ed25519 key.
    inputs: {based_on: token-request, signer: edwards}
    edit:
      - {op: replace, path: /header/alg, value: EdDSA}
      - {op: replace, path: /header/jwk, value: {$key: edwards, as: public_key_jwk}}
    expected: {verdict: valid}

  - id: query-ignored
    description: The request's query takes no part in the comparison with htu.
    inputs: {based_on: token-request, uri: "https://as.example/token?tenant=7"}
    expected: {verdict: valid}

  - id: with-nonce
    description: The proof repeats the nonce that the server provided.
    inputs: {based_on: token-request, nonce: n-8fHq2sVd}
    edit: [{op: add, path: /claims/nonce, value: n-8fHq2sVd}]
    expected: {verdict: valid}

  - id: resource-request
    description: The proof has the hash of an access token that is bound to the proof's key.
    inputs:
      based_on: token-request
      claims:
        jti: Jd3pW8cYh5GsM1uE
        htm: GET
        htu: https://rs.example/photos
        iat: 1700000000
        ath: fUHyO2r2Z3DZ53EsNrWBb0xWXoaNy59IiKCAqksmQEo
      method: GET
      uri: https://rs.example/photos
      access_token: Kz~8mXK1EalYznwH-LC-1fBAo.4Ljp~zsPE_NeO.gxU
      jkt: {$key: client, as: jwk_thumbprint}
    expected: {verdict: valid}

  - id: second-proof
    description: After one proof, the same client sends another with a new jti.
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /claims/jti, value: Bv6kN0aRt4ZxP9oL}]
    given: [token-request]
    expected: {verdict: valid}

  - id: just-in-time
    description: The proof is exactly as old as the window allows.
    tags: [check-11]
    inputs: {based_on: token-request, now: 1700000060}
    expected: {verdict: valid}

  # Proofs that a server rejects.

  - id: two-header-fields
    description: The request has two DPoP fields, which HTTP joins with a comma. Each is sound.
    tags: [check-1]
    inputs:
      based_on: rfc-figure-2
      token: eyJ0eXAiOiJkcG9wK2p3dCIsImFsZyI6IkVTMjU2IiwiandrIjp7Imt0eSI6IkVDIiwieCI6Imw4dEZyaHgtMzR0VjNoUklDUkRZOXpDa0RscEJoRjQyVVFVZldWQVdCRnMiLCJ5IjoiOVZFNGpmX09rX282NHpiVFRsY3VOSmFqSG10NnY5VERWclUwQ2R2R1JEQSIsImNydiI6IlAtMjU2In19.eyJqdGkiOiItQndDM0VTYzZhY2MybFRjIiwiaHRtIjoiUE9TVCIsImh0dSI6Imh0dHBzOi8vc2VydmVyLmV4YW1wbGUuY29tL3Rva2VuIiwiaWF0IjoxNTYyMjYyNjE2fQ.2-GxA6T8lP4vfrg8v-FdWP0A0zdrj8igiMLvqRMUvwnQg4PtFLbdLXiOSsX0x7NVY-FNyJK70nfbV37xRZT3Lg,
        eyJ0eXAiOiJkcG9wK2p3dCIsImFsZyI6IkVTMjU2IiwiandrIjp7Imt0eSI6IkVDIiwieCI6Imw4dEZyaHgtMzR0VjNoUklDUkRZOXpDa0RscEJoRjQyVVFVZldWQVdCRnMiLCJ5IjoiOVZFNGpmX09rX282NHpiVFRsY3VOSmFqSG10NnY5VERWclUwQ2R2R1JEQSIsImNydiI6IlAtMjU2In19.eyJqdGkiOiItQndDM0VTYzZhY2MybFRjIiwiaHRtIjoiUE9TVCIsImh0dSI6Imh0dHBzOi8vc2VydmVyLmV4YW1wbGUuY29tL3Rva2VuIiwiaWF0IjoxNTYyMjYyNjE2fQ.2-GxA6T8lP4vfrg8v-FdWP0A0zdrj8igiMLvqRMUvwnQg4PtFLbdLXiOSsX0x7NVY-FNyJK70nfbV37xRZT3Lg
    expected: {verdict: invalid}

  - id: four-parts
    description: A sound proof is followed by a fourth part.
    tags: [check-2]
    inputs:
      based_on: rfc-figure-2
      token: eyJ0eXAiOiJkcG9wK2p3dCIsImFsZyI6IkVTMjU2IiwiandrIjp7Imt0eSI6IkVDIiwieCI6Imw4dEZyaHgtMzR0VjNoUklDUkRZOXpDa0RscEJoRjQyVVFVZldWQVdCRnMiLCJ5IjoiOVZFNGpmX09rX282NHpiVFRsY3VOSmFqSG10NnY5VERWclUwQ2R2R1JEQSIsImNydiI6IlAtMjU2In19.eyJqdGkiOiItQndDM0VTYzZhY2MybFRjIiwiaHRtIjoiUE9TVCIsImh0dSI6Imh0dHBzOi8vc2VydmVyLmV4YW1wbGUuY29tL3Rva2VuIiwiaWF0IjoxNTYyMjYyNjE2fQ.2-GxA6T8lP4vfrg8v-FdWP0A0zdrj8igiMLvqRMUvwnQg4PtFLbdLXiOSsX0x7NVY-FNyJK70nfbV37xRZT3Lg.e30
    expected: {verdict: invalid}

  - id: parts-not-json
    description: The token has three parts, but they do not hold JSON.
    tags: [check-2]
    inputs: {based_on: rfc-figure-2, token: bm8.bm8.bm8}
    expected: {verdict: invalid}

  - id: no-jti
    description: The required claim jti is missing.
    tags: [check-3]
    inputs: {based_on: token-request}
    edit: [{op: remove, path: /claims/jti}]
    expected: {verdict: invalid}

  - id: no-htm
    description: The required claim htm is missing.
    tags: [check-3]
    inputs: {based_on: token-request}
    edit: [{op: remove, path: /claims/htm}]
    expected: {verdict: invalid}

  - id: no-htu
    description: The required claim htu is missing.
    tags: [check-3]
    inputs: {based_on: token-request}
    edit: [{op: remove, path: /claims/htu}]
    expected: {verdict: invalid}

  - id: no-iat
    description: The required claim iat is missing.
    tags: [check-3]
    inputs: {based_on: token-request}
    edit: [{op: remove, path: /claims/iat}]
    expected: {verdict: invalid}

  - id: typ-jwt
    description: The token is typed as an ordinary JWT.
    tags: [check-4]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /header/typ, value: JWT}]
    expected: {verdict: invalid}

  - id: no-typ
    description: The token has no type.
    tags: [check-4]
    inputs: {based_on: token-request}
    edit: [{op: remove, path: /header/typ}]
    expected: {verdict: invalid}

  - id: alg-none
    description: The token says that it is unsigned, and it is.
    tags: [check-5]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /header/alg, value: none}]
    patch: [{op: replace, path: /signature, value: ""}]
    expected: {verdict: invalid}

  - id: alg-symmetric
    description: The token has a right HMAC, under the secret that its own header shows.
    tags: [check-5]
    inputs: {based_on: token-request, signer: shared}
    edit:
      - {op: replace, path: /header/alg, value: HS256}
      - {op: replace, path: /header/jwk, value: {$key: shared, as: private_key_jwk}}
    expected: {verdict: invalid}

  - id: alg-against-policy
    description: The proof is sound, but this server does not accept its algorithm.
    tags: [check-5]
    inputs: {based_on: eddsa, algorithms: [ES256]}
    expected: {verdict: invalid}

  - id: tampered
    description: A claim was changed after the proof was signed.
    tags: [check-6]
    inputs: {based_on: token-request}
    patch: [{op: replace, path: /claims/iat, value: 1700000001}]
    expected: {verdict: invalid}

  - id: signed-by-another
    description: The signature is by another key than the one in the header.
    tags: [check-6]
    inputs: {based_on: token-request, signer: other}
    expected: {verdict: invalid}

  - id: jwk-as-text
    description: The header has a text where the key belongs.
    tags: [check-6]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /header/jwk, value: client}]
    expected: {verdict: invalid}

  - id: jwk-without-y
    description: The key in the header lacks a coordinate.
    tags: [check-6]
    inputs: {based_on: token-request}
    edit: [{op: remove, path: /header/jwk/y}]
    expected: {verdict: invalid}

  - id: private-jwk
    description: The header shows the private key.
    tags: [check-7]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /header/jwk, value: {$key: client, as: private_key_jwk}}]
    expected: {verdict: invalid}

  - id: other-method
    description: The proof was made for a GET.
    tags: [check-8]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /claims/htm, value: GET}]
    expected: {verdict: invalid}

  - id: other-uri
    description: The proof was made for another server.
    tags: [check-9]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /claims/htu, value: "https://evil.example/token"}]
    expected: {verdict: invalid}

  - id: other-nonce
    description: The proof has another nonce than the server provided.
    tags: [check-10]
    inputs: {based_on: with-nonce}
    edit: [{op: replace, path: /claims/nonce, value: n-stale}]
    expected: {verdict: invalid}

  - id: no-nonce
    description: The server provided a nonce, and the proof has none.
    tags: [check-10]
    inputs: {based_on: with-nonce}
    edit: [{op: remove, path: /claims/nonce}]
    expected: {verdict: invalid}

  - id: too-old
    description: The proof was made an hour ago.
    tags: [check-11]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /claims/iat, value: 1699996405}]
    expected: {verdict: invalid}

  - id: from-the-future
    description: The proof claims to be made in an hour.
    tags: [check-11]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /claims/iat, value: 1700003605}]
    expected: {verdict: invalid}

  - id: iat-null
    description: The time of the proof is no number.
    tags: [check-11]
    inputs: {based_on: token-request}
    edit: [{op: replace, path: /claims/iat, value: null}]
    expected: {verdict: invalid}

  - id: other-access-token
    description: The proof has the hash of another access token than the request.
    tags: [check-12]
    inputs: {based_on: resource-request, access_token: another-token}
    expected: {verdict: invalid}

  - id: stolen-access-token
    description: The proof is sound, but the access token is bound to another key.
    tags: [check-12]
    inputs: {based_on: resource-request, signer: other}
    edit: [{op: replace, path: /header/jwk, value: {$key: other, as: public_key_jwk}}]
    expected: {verdict: invalid}

  - id: replayed
    description: The server has accepted this proof before (section 11.1).
    tags: [replay]
    inputs: {based_on: token-request, submission_index: 2}
    requires: [replay-detection]
    expected: {verdict: invalid}
