// Builds dist/ from src/. Every tool comes from npm, so no compiler has to be installed.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const run = (script, ...args) => execFileSync(process.execPath, [script, ...args], { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
run("node_modules/typescript/bin/tsc");

// Every page that the explorer writes has this script and stylesheet inline.
run("node_modules/typescript/bin/tsc", "-p", "src/explorer/page");
buildSync({
  entryPoints: [{ in: "src/explorer/page/main.ts", out: "page" }, "src/explorer/page/page.css"],
  outdir: "dist/explorer",
  bundle: true,
  minify: true,
  target: "es2022",
});

// The scanner frees all its memory after each page, so it needs no garbage collector. Warning 112 is about passing
// vectors to JavaScript, which it never does.
run(
  "node_modules/assemblyscript/bin/asc.js",
  ...["src/extract/wasm/index.ts", "--outFile", "dist/scanner.wasm", "-O3", "--noAssert", "--enable", "simd"],
  ...["--runtime", "stub", "--use", "abort=", "--initialMemory", "16", "--disableWarning", "112"],
);

// Many Chinese, Japanese and Korean PDFs rely on Adobe's character maps, which unpdf leaves out of its PDF.js.
cpSync("node_modules/pdfjs-cmaps/cmaps", "dist/cmaps", { recursive: true });

run(
  "node_modules/assemblyscript/bin/asc.js",
  ...["src/content/parse/wasm/index.ts", "--outFile", "dist/tokenizer.wasm", "-O3", "--noAssert", "--enable", "simd"],
  ...["--runtime", "stub", "--use", "abort="],
);

// The command and the worker threads are each bundled into one file with its bytecode: see src/bundle.ts.
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const bundling = {
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  minifyWhitespace: true,
  // This inlines constants. The bundle would otherwise hold them in variables, which V8 reads on each use.
  minifySyntax: true,
  lineLimit: 200,
  // Every run needs commander, and mrmime is tiny. The other packages load when they are needed.
  external: Object.keys(dependencies).filter((name) => name !== "commander" && name !== "mrmime"),
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: '"use strict"; const bundleUrl = require("url").pathToFileURL(__filename);' },
};
// The entry point must run on an old Node, in order to say which version is needed.
buildSync({ ...bundling, target: "node12", entryPoints: { sitetrie: "src/cli/main.ts" } });
buildSync({
  ...bundling,
  target: "node20.19",
  entryPoints: {
    worker: "src/fetch/threads/worker-main.ts",
    "content-worker": "src/api/content-worker.ts",
    "program.bundle": "src/cli/program.ts",
    "worker.bundle": "src/fetch/threads/worker.ts",
  },
});

const { BUNDLED_PACKAGES, COMPILED_COMMANDS, packageBundle } = await import("../dist/bundle.js");
for (const [name, exported] of Object.entries(BUNDLED_PACKAGES)) {
  const { outputFiles, metafile } = buildSync({
    stdin: { contents: `export ${exported} from "${name}";`, resolveDir: "." },
    ...{ bundle: true, platform: "node", target: "node20.19", minify: true, lineLimit: 200 },
    ...{ define: { "import.meta.url": "PACKAGE_URL" }, write: false, metafile: true },
  });
  // A package finds its native binary from the place where it is installed.
  const url = `require.packageUrl("${name}")`;
  const used = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(([, input]) => input.bytesInOutput > 0);
  const folders = new Set(used.flatMap(([path]) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const code = outputFiles[0].text.replaceAll("PACKAGE_URL", url);
  mkdirSync("dist/packages", { recursive: true });
  writeFileSync(`dist/${packageBundle(name)}`, `"use strict";\n${[...folders].map(licenceOf).join("")}${code}`);
}

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
  return `/* ${name} ${version}\n${file ? readFileSync(`${folder}/${file}`, "utf8") : license}\n*/\n`;
}

for (const bundle of ["program.bundle.cjs", "worker.bundle.cjs", ...Object.keys(BUNDLED_PACKAGES).map(packageBundle)]) {
  // esbuild escapes non-ASCII characters everywhere except in regular expressions.
  const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const code = readFileSync(`dist/${bundle}`, "utf8")
    .replace(/[\x80-\uffff]/g, escaped)
    // esbuild makes each module a method that is named after its path, for which V8 would make a class of object each.
    .replace(/__esm\(\{"[^"]+"\(\)/g, "__esm({init()");
  writeFileSync(`dist/${bundle}`, `(function (module, require, __filename) {${code}\n})`);
}
for (const command of ["crawl", ...COMPILED_COMMANDS])
  execFileSync(process.execPath, ["scripts/bytecode.js", command], { stdio: "pipe" });
