// Ajv's validator for draft 2020-12, over vecrun's stream protocol.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import Ajv2020 from "ajv/dist/2020.js";

// An instance remembers each $id, so every schema gets its own. A group's tests come in a row.
let last = {};
function validator({ schema, remotes }) {
  const text = JSON.stringify(schema);
  if (text !== last.text) {
    const ajv = new Ajv2020({ strict: false, validateSchema: false, logger: false });
    for (const remote of remotes) ajv.addSchema(remote.schema, remote.uri);
    last = { text, validate: ajv.compile(schema) };
  }
  return last.validate;
}

const send = (message) => console.log(JSON.stringify(message));
send({ vecrun: 1, name: "ajv", version: createRequire(import.meta.url)("ajv/package.json").version });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, input } = JSON.parse(line);
  try {
    send({ id, verdict: validator(input)(input.data) ? "valid" : "invalid" });
  } catch (error) {
    send({ id, error: String(error) });
  }
}
