import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { findLychee } from "./lib/lychee.js";
import { alternate, fresh, measure, ROOT, sitetrie } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Checking 5 MB of Markdown: the documents of the packages in node_modules, median of 7";

const CORPUS_BYTES = 5_000_000;

/** Copies the Markdown of node_modules as often as it takes. Links to other files are broken in the copy. */
function writeCorpus(folder) {
  const packages = join(ROOT, "node_modules");
  const names = readdirSync(packages, { recursive: true }).filter((name) => name.endsWith(".md"));
  let [bytes, files] = [0, 0];
  for (let copy = 0; bytes < CORPUS_BYTES; copy++) {
    for (const name of names.sort()) {
      if (bytes >= CORPUS_BYTES) break;
      // sitetrie does not look into folders of this name.
      const path = join(folder, String(copy), name.replaceAll("node_modules", "nested"));
      mkdirSync(dirname(path), { recursive: true });
      copyFileSync(join(packages, name), path);
      bytes += statSync(path).size;
      files++;
    }
  }
  return { bytes, files };
}

export async function run() {
  const lychee = findLychee();
  const version = spawnSync(lychee, ["--version"], { encoding: "utf8" }).stdout.trim();
  const folder = fresh("markdown");
  mkdirSync(join(folder, ".git"), { recursive: true });
  const { bytes, files } = writeCorpus(folder);
  const [ours, theirs] = [fresh("sitetrie.txt"), fresh("lychee.json")];
  const flags = ["--offline", "--include-fragments"];
  const results = await alternate(7, {
    "sitetrie check": () => measure(sitetrie("check", folder), { exits: [1], output: ours }),
    [`${version} ${flags.join(" ")}`]: () =>
      measure([lychee, ...flags, "--hidden", "--root-dir", folder, "--no-progress", "--format", "json", folder], {
        exits: [2],
        output: theirs,
      }),
  });
  const summary = readFileSync(ours, "utf8").trim().split("\n").at(-1);
  insist(summary.includes(` ${files.toLocaleString("en")} pages`), "sitetrie did not read every file");
  const { total, errors } = JSON.parse(readFileSync(theirs, "utf8"));
  costs(results);
  console.log(`- input: ${(bytes / 1e6).toFixed(1)} MB in ${files} files`);
  console.log(`- sitetrie: ${summary}`);
  console.log(`- lychee: ${errors} errors among ${total} links`);
  const [sitetrieCpu, lycheeCpu] = Object.values(results).map(({ cpu }) => cpu);
  verdict("CPU time against lychee's", sitetrieCpu / lycheeCpu, { most: 4 });
}
