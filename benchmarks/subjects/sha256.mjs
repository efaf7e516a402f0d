import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

const say = (reply) => process.stdout.write(JSON.stringify(reply) + "\n");

say({ vecrun: 1, name: "node-sha256", version: process.versions.node });
createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, input } = JSON.parse(line);
  const output = createHash("sha256").update(input.message, "hex").digest("hex");
  say({ id, verdict: "valid", output });
});
