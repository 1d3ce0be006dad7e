// Writes the bytecode of the bundles, as part of the build: see src/bundle.ts.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { bytecodeName, compileBundle } from "../dist/bundle.js";

const save = (bundle, script) => writeFileSync(`dist/${bytecodeName(bundle)}`, script.createCachedData());

// V8 compiles a function on its first call, so after a small crawl the command's bytecode holds only what a crawl
// needs. The bytecode of every function would take twice as long to load.
const program = compileBundle("program.bundle.cjs");
const filename = resolve("dist/program.bundle.cjs");
const module = { exports: {} };
program.runInThisContext()(module, createRequire(filename), filename);

const folder = mkdtempSync(join(tmpdir(), "sitetrie-build-"));
const server = createServer((request, response) => {
  response.writeHead(request.url === "/robots.txt" ? 404 : 200, { "content-type": "text/html", etag: '"1"' });
  response.end('<title>A &amp; B</title><a href="/a"><a href="b?c"><a href="mailto:a@b.test"><a href="http://b.test">');
});
try {
  await once(server.listen(0, "127.0.0.1"), "listening");
  process.env.no_proxy = "*";
  await module.exports.main([`127.0.0.1:${server.address().port}`, "--db", join(folder, "site.db")]);
} catch {
  // If the build is not allowed to listen on a port, the functions are compiled at run time instead.
} finally {
  server.close();
  rmSync(folder, { recursive: true });
}
save("program.bundle.cjs", program);

// A worker thread needs most of its bundle, so all of it is compiled. The flag is then restored, because V8 only
// accepts bytecode under the flags that it was saved with.
setFlagsFromString("--no-lazy");
const worker = compileBundle("worker.bundle.cjs");
setFlagsFromString("--lazy");
save("worker.bundle.cjs", worker);
process.exitCode = 0;
