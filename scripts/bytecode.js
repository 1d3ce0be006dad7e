// Writes the bytecode for one command, as part of the build: see src/bundle.ts.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import v8, { setFlagsFromString } from "node:v8";
import { BUNDLED_PACKAGES, bytecodeName, compileBundle, packageBundle } from "../dist/bundle.js";

const command = process.argv[2];
const save = (bundle, script) => writeFileSync(`dist/${bytecodeName(bundle, command)}`, script.createCachedData());

// On a slow machine a run lasts long enough to set flags, and bytecode is only accepted under those that it was saved with.
v8.setFlagsFromString = () => {};

/** A small and typical run of each command. */
const RUNS = {
  async crawl(main, folder) {
    const server = createServer((request, response) => {
      response.writeHead(request.url === "/robots.txt" ? 404 : 200, { "content-type": "text/html", etag: '"1"' });
      response.end(
        '<title>A &amp; B</title><a href="/a"><a href="b?c"><a href="mailto:a@b.test"><a href="http://b.test">',
      );
    });
    try {
      await once(server.listen(0, "127.0.0.1"), "listening");
      process.env.no_proxy = "*";
      await main([`127.0.0.1:${server.address().port}`, "--db", join(folder, "site.db")]);
    } catch {
      // If the build is not allowed to listen on a port, the functions are compiled at run time instead.
    } finally {
      server.close();
    }
  },
  async check(main, folder) {
    const links = '[a](a.md#a) [b](b.md) [c](#c) [d][d] ![e](e.png) <a href="https://e.test/">`e`</a> [f](LICENSE)';
    const files = { "README.md": `# Title\n\n${links}\n\n[d]: .`, "a.md": "# A", LICENSE: "", ".gitignore": "dist" };
    mkdirSync(join(folder, ".git"));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    for (const start of [join(folder, "README.md"), folder]) await main(["check", start]);
  },
  async search(main, folder) {
    // Another process builds the index, because most searches find it ready.
    const [db, query] = [join(folder, "site.db"), "How do sails work?"];
    writeFileSync(join(folder, "index.html"), "<title>Boats</title><h1 id=a>Sails</h1><p>How sails work.");
    for (const args of [
      [folder, "--content", "--db", db],
      ["search", db, query],
    ])
      spawnSync(process.execPath, ["dist/sitetrie.cjs", ...args]);
    await main(["search", db, query]);
  },
};

// V8 compiles a function on its first call, so after a small run the bytecode holds only what that command needs. The
// bytecode of every function would take twice as long to load.
const program = compileBundle("program.bundle.cjs");
const filename = resolve("dist/program.bundle.cjs");
const module = { exports: {} };
program.runInThisContext()(module, createRequire(filename), filename);
const folder = mkdtempSync(join(tmpdir(), "sitetrie-build-"));
try {
  await RUNS[command](module.exports.main, folder);
} finally {
  rmSync(folder, { recursive: true });
}
save("program.bundle.cjs", program);

// Most of the other bundles is needed, so all of each is compiled. The flag is then restored, because V8 only accepts
// bytecode under the flags that it was saved with.
const others = command === "crawl" ? ["worker.bundle.cjs", ...Object.keys(BUNDLED_PACKAGES).map(packageBundle)] : [];
for (const bundle of others) {
  setFlagsFromString("--no-lazy");
  const script = compileBundle(bundle);
  setFlagsFromString("--lazy");
  save(bundle, script);
}
process.exitCode = 0;
