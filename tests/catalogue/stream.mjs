// Puts a module of libraries/ on the stream protocol: node stream.mjs MODULE RETURNS FIRST_TASK
// Bytes arrive as a Buffer, and leave as hex. The module's `rejects` says which errors reject.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [file, returns, first] = process.argv.slice(2);
const library = await import(pathToFileURL(file));
const send = (message) => console.log(JSON.stringify(message));
const replies = {
  output: (got) => ({ verdict: "valid", output: got instanceof Uint8Array ? Buffer.from(got).toString("hex") : got }),
  bool: (got) => ({ verdict: got ? "valid" : "invalid" }),
  reply: (got) => got,
};

send({ vecrun: 1 });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, operation, input, input_hex } = JSON.parse(line);
  try {
    const task = library[(operation ?? first).replaceAll("-", "_")];
    send({ id, ...replies[returns](await task(input_hex === undefined ? input : Buffer.from(input_hex, "hex"))) });
  } catch (error) {
    send(library.rejects?.(error) ? { id, verdict: "invalid" } : { id, error: String(error) });
  }
}
