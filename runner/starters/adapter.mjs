// vecrun sends a request a line, and reads a reply a line. Print anything else with console.error.

// Call your own library here. A rejection is a verdict; an exception fails the vector.
function answer({ text }) {
  if (!/^[0-9]{1,5}$/.test(text) || Number(text) > 65535) {
    return { verdict: "invalid", detail: "not a port number" };
  }
  return { verdict: "valid", output: Number(text) };
}

const send = (message) => process.stdout.write(JSON.stringify(message) + "\n");

send({ vecrun: 1, name: "mine", version: "0.1.0" });

// Lines end at "\n" only: node:readline can also break one at U+2028, inside a string.
let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = chunk.split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  for (const line of lines) {
    const { id, input } = JSON.parse(line);
    try {
      send({ id, ...(await answer(input)) });
    } catch (error) {
      send({ id, error: String(error) });
    }
  }
}
