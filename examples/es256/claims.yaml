format: vecrun/1
description: Claims to sign with ES256. What is expected is the answer of whoever verifies the token.
vectors:
  - id: subject
    operation: sign
    input: { claims: { sub: device-17 } }
    expected: { output: { sub: device-17 } }

  - id: no-claims
    operation: sign
    input: { claims: {} }
    expected: { output: {} }

  - id: beyond-ascii
    operation: sign
    input: { claims: { place: "Zürich \U0001F3D4" } }
    expected: { output: { place: "Zürich \U0001F3D4" } }

  - id: nested
    operation: sign
    input: { claims: { scope: [read, write], limits: { rate: 2.5, burst: null } } }
    expected: { output: { scope: [read, write], limits: { rate: 2.5, burst: null } } }

  - id: expires-in-2100
    operation: sign
    input: { claims: { exp: 4102444800 } }
    expected: { output: { exp: 4102444800 } }

  - id: expired
    operation: sign
    input: { claims: { exp: 946684800 } }
    expected: { verdict: invalid }

  - id: not-before-2100
    operation: sign
    input: { claims: { nbf: 4102444800 } }
    expected: { verdict: invalid }

  - id: another-key
    description: The verifier gets this public key in place of the signer's.
    operation: sign
    input:
      claims: { sub: device-17 }
      instead:
        key:
          kty: EC
          crv: P-256
          x: "PgMW1eM_rqcfvs8AcVQjLubAx5Sm-RyurgmntwJQjng"
          "y": "im5AarYqLriOowgHTFn3USNZ1vS0R8-Lzj9zluiQoww"
    expected: { verdict: invalid }
