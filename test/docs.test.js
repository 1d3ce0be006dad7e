// These tests check that the manual matches the product.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sitetrie, start } from "./support/site.js";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const block = (text, language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(text)[1];

const ROWS = [...read("docs/options.md").matchAll(/^\| `(-.*?)` \| ([a-z, ]+) \| (.*) \|$/gm)].map(
  ([, flag, commands, help]) => ({
    flag: flag.replaceAll("\\|", "|"),
    commands: commands.split(", "),
    help,
  }),
);

test.each(["crawl", "check", "audit", "redirects", "export", "path", "diff", "worker"])(
  "docs/options.md has the options of %s --help",
  async (command) => {
    const { stdout } = await sitetrie([command, "--help"]);
    const entries = [...stdout.replace(/\n {10,}/g, " ").matchAll(/^ {2}(-.*?) {2,}(.*)$/gm)];
    const helps = new Map(
      entries.filter(([, flag]) => !/--(help|version)/.test(flag)).map(([, flag, help]) => [flag, help]),
    );
    const documented = ROWS.filter((row) => row.commands.includes(command));
    const borrowed = /explains:(.*?)\.\n/s.exec(stdout)?.[1].match(/--[\w-]+/g) ?? [];
    const nameOf = (flag) => /--[\w-]+/.exec(flag)[0];
    expect(documented.map((row) => nameOf(row.flag)).sort()).toEqual([...helps.keys(), ...borrowed].map(nameOf).sort());
    if (command === "crawl") expect(new Map(documented.map((row) => [row.flag, row.help]))).toEqual(helps);
  },
);

test("the README shows the real tree of the example site", async () => {
  expect((await sitetrie(["examples/site"], { cwd: ROOT })).stdout).toBe(block(read("README.md"), "text"));
});

test("the README's program runs", async () => {
  const { stdout } = await start(process.execPath, ["--input-type=module", "-e", block(read("README.md"), "js")], {
    cwd: ROOT,
  });
  expect(stdout).toMatch(/^10 nodes, 8 visited\n.*roadmap.html is linked from .*\/blog\/\n.*a.test\/x/);
});
