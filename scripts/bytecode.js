// Writes the bytecode for one command, as part of the build: see src/bundle.ts.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import v8, { setFlagsFromString } from "node:v8";
import vm from "node:vm";
import { bytecodeName, compileBundle, packageBundle, runBundle } from "../dist/bundle.js";

const command = process.argv[2];

/** Every bundle that the run loads, compiled from its source. */
const scripts = new Map();
vm.Script = class extends vm.Script {
  constructor(source, { filename }) {
    super(source, { filename });
    scripts.set(relative("dist", filename), this);
  }
};
syncBuiltinESMExports();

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
    const links =
      '[a](a.md#a) [c](#title) [d][d] ![e](e.png) <a href="https://e.test/">`e`</a> <b id="&copy;"></b> [f](LICENSE) [g](docs/)';
    const blocks = "```sh\nls\n```\n\n| a |\n| - |\n| \u00e9 |\n\n[h](https://h.test/a%20b)\n\n[d]: .";
    const files = {
      "README.md": `# Title\n\n${links}\n\n${blocks}`,
      "a.md": `# A \`a\`\n\n{{ a }} &amp; b\n\n${blocks}`,
      "docs/b.md": "[b](c.md)",
      "docs/index.html": "",
    };
    for (const name of [".git", "docs"]) mkdirSync(join(folder, name));
    for (const [name, text] of Object.entries({ ...files, "e.png": "", LICENSE: "", ".gitignore": "dist" }))
      writeFileSync(join(folder, name), text);
    for (const start of [join(folder, "README.md"), folder]) await main(["check", start]);
    // A sample site would put its generator into the bytecode of every check, so the other packages run alone.
    const load = (name) => runBundle(packageBundle(name));
    const config = `import a, { b } from "c"; // d
      const e: F<string>[] = [\`g\${a}\`, ...b, /h/g, -1, null];
      function i({ j = true }) { if (j) return new K(j) ?? !j; }
      export default l({ m: { "n": e.o((p) => p + "q") as R }, s() {} });`;
    load("@babel/parser").parse(config, { sourceType: "module", plugins: ["typescript"] });
    load("@exodus/bytes/encoding.js").legacyHookDecode(Uint8Array.of(0xe9), "windows-1252");
    load("js-yaml").loadAll("# a\nb: c d\ne:\n  - 'f'\n  - g: [1, true, \"h\"]\ni: |\n  j\n");
    load("smol-toml").parse("# a\n[b.c]\nd = \"e\"\nf = [1, true, { g = 'h' }]\n[[i]]\n");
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
const { main } = runBundle("program.bundle.cjs");
const folder = mkdtempSync(join(tmpdir(), "sitetrie-build-"));
try {
  await RUNS[command](main, folder);
} finally {
  rmSync(folder, { recursive: true });
}

// Most of a thread's bundle is needed, so all of it is compiled. The flag is then restored, because V8 only accepts
// bytecode under the flags that it was saved with.
if (command === "crawl") {
  setFlagsFromString("--no-lazy");
  compileBundle("worker.bundle.cjs");
  setFlagsFromString("--lazy");
}
for (const [bundle, script] of scripts) {
  // A package has one file of bytecode for all commands, and a check uses the most of each.
  const isPackage = bundle.startsWith("packages");
  if (!isPackage || command === "check")
    writeFileSync(`dist/${bytecodeName(bundle, isPackage ? "" : command)}`, script.createCachedData());
}
process.exitCode = 0;
