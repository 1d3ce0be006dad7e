import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { buildSources, withGenerator, writeSources } from "./generators.js";
import { SITES } from "./planted-sites.js";

const LABEL = /\b(good|bad|typo|move|open|any)-\d+\b/g;
const IGNORED = "/build\n/dist\n/site\n/book\n/_site\n/resources\n/node_modules\n.*\n!.vitepress\n.vitepress/dist\n";
const labelsIn = (text, kinds) => (text.match(LABEL) ?? []).filter((label) => kinds.test(label));
const distinct = (values) => [...new Set(values)].sort();

async function checked(start, options) {
  const site = await check(start, options);
  const findings = site.findings();
  const result = { findings: [...findings], summary: findings.summary(), fixes: findings.fixReport?.fixes };
  site.close();
  return result;
}

/** A theme has links of its own, and mdBook's print page has each chapter again, with other links. */
const planted = ({ findings }) =>
  findings.filter(({ text, file }) => text?.match(LABEL) && !file.endsWith("print.html"));
const verdicts = (result) => distinct(planted(result).map(({ text, problem }) => `${text} ${problem}`));

/** Returns each working link of a built site, with its page and its `href`. */
function goodLinks(built) {
  const pages = readdirSync(built, { recursive: true }).filter((name) => /(?<!print)\.html$/.test(name));
  const links = pages.flatMap((name) =>
    Array.from(
      readFileSync(join(built, name), "utf8").matchAll(/href="([^"]*)"[^<>]*>(good-\d+)</g),
      ([, href, label]) => `${label} ${name} ${href}`,
    ),
  );
  return distinct(links);
}

for (const [title, { files, base, move, generator: name = title }] of Object.entries(SITES)) {
  withGenerator(name)(title, () => {
    test("the findings on the sources are those on the build, before and after --fix", async () => {
      const sources = await writeSources(name, {
        ...files,
        ".gitignore": name.startsWith("hugo") ? `${IGNORED}/public\n` : IGNORED,
      });
      const git = (...args) =>
        execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@mill.test", ...args], {
          cwd: sources,
          stdio: "pipe",
        });
      git("init");
      git("add", ".");
      git("commit", "-m", "Write the site");
      const text = Object.values(files).join("\n");
      const onBuild = (built) => checked(built, { baseUrl: base });

      const built = await buildSources(name, sources);
      const before = await checked(sources, { markdown: true });
      // Hugo's `ref` writes the whole address.
      const onHost = (folder) => checked(folder, { baseUrl: `https://mill.test${base}` });
      const published = async (folder) =>
        distinct([
          ...verdicts(await onBuild(folder)),
          ...verdicts(await onHost(folder)).filter((one) => !one.endsWith("suspect")),
        ]);
      expect(verdicts(before)).toEqual(await published(built));
      expect(planted(before)).toHaveLength(before.findings.length);
      expect(distinct(labelsIn(verdicts(before).join(), /^(?!any)/))).toEqual(distinct(labelsIn(text, /bad|typo/)));
      expect(before.summary.unchecked.template ?? 0).toBe(labelsIn(text, /open/).length);
      const working = goodLinks(built);
      expect(distinct(labelsIn(working.join(), /good/))).toEqual(distinct(labelsIn(text, /good/)));

      mkdirSync(dirname(join(sources, move[1])), { recursive: true });
      git("mv", ...move);
      const { findings } = await checked(sources, { markdown: true });
      expect(distinct(labelsIn(verdicts({ findings }).join(), /move/))).toEqual(distinct(labelsIn(text, /move/)));
      const { fixes } = await checked(sources, { markdown: true, fix: true });
      expect(fixes.filter(({ from }) => !findings.some(({ href }) => href === from))).toEqual([]);

      const rebuilt = await buildSources(name, sources);
      const fixed = await checked(sources, { markdown: true });
      // The entries of menus have no labels, and have been fixed too.
      expect(planted(fixed)).toHaveLength(fixed.findings.length);
      const after = verdicts(fixed);
      expect(after).toEqual(await published(rebuilt));
      expect(distinct(labelsIn(after.join(), /^(?!any)/))).toEqual(distinct(labelsIn(text, /bad/)));
      expect(goodLinks(rebuilt)).toEqual(working);
    });
  });
}
