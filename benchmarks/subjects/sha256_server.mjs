import { createHash } from "node:crypto";
import { createServer } from "node:http";

const server = createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => (body += chunk));
  request.on("end", () => {
    const digest = createHash("sha256").update(JSON.parse(body).message, "hex").digest("hex");
    response.end(JSON.stringify(digest));
  });
});
server.listen(Number(process.argv[2]), "127.0.0.1", () => console.log(server.address().port));
