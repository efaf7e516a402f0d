// ES256 tokens with the jose package, over vecrun's stream protocol.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { SignJWT, errors, exportJWK, generateKeyPair, importJWK, jwtVerify } from "jose";

const operations = {
  async sign({ claims }) {
    const { privateKey, publicKey } = await generateKeyPair("ES256");
    const token = await new SignJWT(claims).setProtectedHeader({ alg: "ES256" }).sign(privateKey);
    return { token, key: await exportJWK(publicKey) };
  },
  async verify({ token, key }) {
    return (await jwtVerify(token, await importJWK(key, "ES256"), { algorithms: ["ES256"] })).payload;
  },
};

const send = (message) => console.log(JSON.stringify(message));
const { version } = createRequire(import.meta.url)("jose/package.json");
send({ vecrun: 1, version, operations: Object.keys(operations) });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, operation, input } = JSON.parse(line);
  try {
    send({ id, verdict: "valid", output: await operations[operation](input) });
  } catch (error) {
    // Only the library's own errors are rejections. Any other is a fault of this program.
    const detail = String(error);
    send(error instanceof errors.JOSEError ? { id, verdict: "invalid", detail } : { id, error: detail });
  }
}
