// A second verifier for the envelope profile, as a vecrun `stream` implementation.
// It has two flaws on purpose: its member order (see `canonical`), and no lineage check.
import { createHash, createPrivateKey, createPublicKey, verify } from "node:crypto";

const VERDICTS = [
  "malformed",
  "tampered",
  "unknown-signer",
  "bad-signature",
  "genesis-trace-mismatch",
  "unknown-parent",
  "parent-trace-mismatch",
  "replayed-nonce",
];

// Node imports no raw Ed25519 keys; these DER headers (RFC 8410) wrap one.
const PKCS8 = "302e020100300506032b657004220420";
const SPKI = "302a300506032b6570032100";

const bytes = (hex) => Buffer.from(hex, "hex");
const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const text = (pattern) => (value) => typeof value === "string" && pattern.test(value);
const isSigil = text(/^sg1[0-9a-f]{40}$/);
const isId = text(/^[0-9a-f]{64}$/);

const MEMBERS = Object.entries({
  v: (value) => value === 1,
  type: text(/^(message|birth)$/),
  from: isSigil,
  nonce: text(/^[0-9a-f]{32}$/),
  ts: (value) => Number.isSafeInteger(value) && value >= 0,
  parent: (value) => value === null || isId(value),
  trace: isId,
  payload: isWritable,
  id: isId,
  sig: text(/^[0-9a-f]{128}$/),
});

function isWritable(value) {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value === "string") return !/\p{Surrogate}/u.test(value);
  if (typeof value !== "object" || value === null) return true;
  return Object.entries(value).every(([name, item]) => isWritable(name) && isWritable(item));
}

function isWellFormed(envelope) {
  return (
    isObject(envelope) &&
    Object.keys(envelope).length === MEMBERS.length &&
    MEMBERS.every(([name, fits]) => Object.hasOwn(envelope, name) && fits(envelope[name])) &&
    (envelope.type !== "birth" || isSigil(envelope.payload?.child))
  );
}

function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  // The flaw: this orders by UTF-8 bytes, as Go and Rust sort strings. RFC 8785 wants
  // UTF-16 units, which a bare `.sort()` gives.
  const names = Object.keys(value).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  return `{${names.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`).join(",")}}`;
}

function canonicalBody({ id, sig, ...body }) {
  return Buffer.from(canonical(body.parent === null ? { ...body, trace: null } : body));
}

function judge(body, { envelope, keys, traces, replay_cache: spent }) {
  const { id, sig, from, nonce, parent, trace } = envelope;
  if (sha256(body) !== id) return "tampered";
  if (!Object.hasOwn(keys, from)) return "unknown-signer";
  const key = createPublicKey({ key: bytes(SPKI + keys[from]), format: "der", type: "spki" });
  if (!verify(null, bytes(id), key, bytes(sig))) return "bad-signature";
  if (parent === null) {
    if (trace !== id) return "genesis-trace-mismatch";
  } else {
    if (!Object.hasOwn(traces, parent)) return "unknown-parent";
    if (trace !== traces[parent]) return "parent-trace-mismatch";
  }
  if (spent.some((pair) => pair[0] === from && pair[1] === nonce)) return "replayed-nonce";
  return "valid";
}

function deriveKey(seedHex) {
  const secret = createPrivateKey({ key: bytes(PKCS8 + seedHex), format: "der", type: "pkcs8" });
  const raw = createPublicKey(secret).export({ format: "der", type: "spki" }).subarray(-32);
  return { public_key_hex: raw.toString("hex"), sigil: `sg1${sha256(raw).slice(0, 40)}` };
}

function answer(input) {
  if (input.op === "derive_key") return { verdict: "valid", output: deriveKey(input.seed_hex) };
  if (input.op !== "verify") return { error: `unknown op ${input.op}` };
  if (!isWellFormed(input.envelope)) return { verdict: "malformed" };
  const body = canonicalBody(input.envelope);
  return { verdict: judge(body, input), detail: { canonical_hex: body.toString("hex") } };
}

// After JSON.parse, the forbidden literal 9007199254740992 looks like the allowed
// 9007199254740992.0. So the former is first rewritten to overflow, which `isWritable` refuses.
function parse(line) {
  const stringOrNumber = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
  const isHuge = (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(line.replace(stringOrNumber, (token) => (isHuge(token) ? "1e999" : token)));
}

const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

send({ vecrun: 1, name: "envelope-node", version: "0.1", verdicts: VERDICTS });

// Not `readline`: some versions of it also end a line at U+2028, which a JSON string may hold.
let pending = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (pending + chunk).split("\n");
  pending = lines.pop();
  for (const { id, input } of lines.map(parse)) {
    try {
      send({ id, ...answer(input) });
    } catch (error) {
      send({ id, error: String(error) });
    }
  }
}
