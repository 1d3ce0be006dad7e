// Makes docs/images/python-docs.svg, the README's picture, from Debian's python3.11-doc or the folder given.
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { crawl } from "sitetrie";

const folder = process.argv[2] ?? "/usr/share/doc/python3.11/html";
const output = fileURLToPath(new URL("../docs/images/python-docs.svg", import.meta.url));
if (!existsSync(folder)) {
  console.error(`${folder} does not exist. Install python3.11-doc, or name a folder of HTML.`);
  process.exit(2);
}

const server = createServer(async (request, response) => {
  const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
  const body = await readFile(join(folder, path)).catch(() => undefined);
  const type = path.endsWith(".html") ? "text/html" : "application/octet-stream";
  response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
});
// The port is fixed, because it appears in the picture.
await once(server.listen(8311, "127.0.0.1"), "listening");
try {
  mkdirSync(dirname(output), { recursive: true });
  const site = await crawl("http://127.0.0.1:8311/", { output, title: "The Python 3.11 documentation" });
  console.log(`${site.size} nodes drawn in ${output}`);
  site.close();
} finally {
  server.close().closeAllConnections();
}
