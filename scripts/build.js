// Builds dist/ from src/. Every tool comes from npm, so no compiler need be installed.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const run = (script, ...args) => execFileSync(process.execPath, [script, ...args], { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
run("node_modules/typescript/bin/tsc");

// The explorer's script and style, which every page that it writes holds inline.
run("node_modules/typescript/bin/tsc", "-p", "src/report/page");
buildSync({
  entryPoints: [{ in: "src/report/page/main.ts", out: "page" }, "src/report/page/page.css"],
  outdir: "dist/report",
  bundle: true,
  minify: true,
  target: "es2022",
});
// The scanner: no garbage collector and no bounds checks beyond WebAssembly's own, as it manages its memory by the page.
run(
  "node_modules/assemblyscript/bin/asc.js",
  ...["src/extract/wasm/index.ts", "--outFile", "dist/scanner.wasm", "-O3", "--noAssert", "--enable", "simd"],
  ...["--runtime", "stub", "--use", "abort=", "--initialMemory", "16", "--disableWarning", "112"],
);
