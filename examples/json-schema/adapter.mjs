// Ajv's validator for draft 2020-12, over vecrun's stream protocol.
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import Ajv2020 from "ajv/dist/2020.js";

const folder = join(process.env.VECRUN_SUITES, "json-schema", "remotes");
const otherDrafts = /^(draft[3467]|draft2019-09|v1)\//;
const remotes = readdirSync(folder, { recursive: true })
  .map((name) => name.replaceAll("\\", "/"))
  .filter((name) => name.endsWith(".json") && !otherDrafts.test(name))
  .map((name) => [`http://localhost:1234/${name}`, JSON.parse(readFileSync(join(folder, name)))]);

// An instance remembers each $id, so every schema gets its own. A group's tests come in a row.
let last = {};
function validator(schema) {
  const text = JSON.stringify(schema);
  if (text !== last.text) {
    const ajv = new Ajv2020({ strict: false, validateSchema: false, logger: false });
    for (const [address, remote] of remotes) ajv.addSchema(remote, address);
    last = { text, validate: ajv.compile(schema) };
  }
  return last.validate;
}

const send = (message) => console.log(JSON.stringify(message));
send({ vecrun: 1, name: "ajv", version: createRequire(import.meta.url)("ajv/package.json").version });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, input } = JSON.parse(line);
  try {
    send({ id, verdict: validator(input.schema)(input.data) ? "valid" : "invalid" });
  } catch (error) {
    send({ id, error: String(error) });
  }
}
