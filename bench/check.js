import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { findLychee } from "./lib/lychee.js";
import { alternate, fresh, JDK_DOCS, measure, need, sitetrie } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Checking links and fragments: the JDK 17 API docs as a folder, median of 3";

export async function run() {
  need("openjdk-17-doc");
  const lychee = findLychee();
  const version = spawnSync(lychee, ["--version"], { encoding: "utf8" }).stdout.trim();
  // Debian's copy has symlinks that lead out of the folder, which only lychee would follow.
  const folder = fresh("jdk");
  insist(spawnSync("cp", ["-rL", JDK_DOCS, folder]).status === 0, "the docs could not be copied");
  const output = fresh("findings.txt");
  // Every page links to a missing copyright.html, so a run that read them all reports it for each page.
  const counted = async (command, exit, count) => {
    const result = await measure(command, { exits: [exit], output });
    insist(count(readFileSync(output, "utf8")) > 10_000, `${command.join(" ")} did not read every page`);
    return result;
  };
  const results = await alternate(3, {
    "sitetrie check": () =>
      counted(sitetrie("check", folder), 1, (text) =>
        Number(/copyright\.html {2}\(404\) {2}([\d,]+)/.exec(text)?.[1].replace(",", "")),
      ),
    "sitetrie check -f jsonl": () =>
      counted(sitetrie("check", folder, "-f", "jsonl"), 1, (text) => text.split('copyright.html","text"').length),
    "sitetrie check -f html": () =>
      counted(sitetrie("check", folder, "-f", "html"), 1, (text) => Number(/"total":(\d+),"csvHead"/.exec(text)?.[1])),
    [`${version} --offline --include-fragments`]: () =>
      counted(
        [lychee, "--offline", "--include-fragments", "--no-progress", folder],
        2,
        (text) => text.split("copyright.html").length,
      ),
  });
  costs(results);
  const [ours, jsonl, html, theirs] = Object.values(results);
  verdict("wall time against lychee's", ours.wall / theirs.wall, { most: 1 });
  verdict("jsonl against text, wall time", jsonl.wall / ours.wall, { most: 1.3 });
  verdict("html against text, wall time", html.wall / ours.wall, { most: 2 });
  verdict("peak memory", ours.mb, { most: 500, unit: " MB" });
}
