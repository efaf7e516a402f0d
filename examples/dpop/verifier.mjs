// A DPoP verifier on the jose package, over vecrun's stream protocol.
import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { EmbeddedJWK, calculateJwkThumbprint, decodeJwt, errors, jwtVerify } from "jose";

const digest = (text) => createHash("sha256").update(text).digest("base64url");

async function verify(request, given) {
  // jose makes checks 1 to 7 of RFC 9449, section 4.3. EmbeddedJWK refuses a private key.
  const { payload: claims, protectedHeader: header } = await jwtVerify(request.token, EmbeddedJWK, {
    typ: "dpop+jwt",
    algorithms: request.algorithms,
    requiredClaims: ["jti", "htm", "htu", "iat"],
    currentDate: new Date(request.now * 1000),
  });
  return (
    claims.htm === request.method &&
    claims.htu === request.uri.split(/[?#]/)[0] &&
    (!("nonce" in request) || claims.nonce === request.nonce) &&
    Math.abs(request.now - claims.iat) <= request.window &&
    (!("access_token" in request) || claims.ath === digest(request.access_token)) &&
    (!("jkt" in request) || request.jkt === (await calculateJwkThumbprint(header.jwk))) &&
    given.every((earlier) => decodeJwt(earlier.token).jti !== claims.jti)
  );
}

const send = (message) => console.log(JSON.stringify(message));
send({ vecrun: 1, name: "jose", version: createRequire(import.meta.url)("jose/package.json").version });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, input, given = [] } = JSON.parse(line);
  try {
    send({ id, verdict: (await verify(input, given)) ? "valid" : "invalid" });
  } catch (error) {
    // WebCrypto refuses a bad key with DataError. Any error but that or jose's own is a fault.
    const detail = String(error);
    const rejects = error instanceof errors.JOSEError || error.name === "DataError";
    send(rejects ? { id, verdict: "invalid", detail } : { id, error: detail });
  }
}
