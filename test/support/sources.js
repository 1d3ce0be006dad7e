import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folder } from "./check.js";
import { parseLines, scratch, sitetrie } from "./site.js";

/** Writes files into a new folder, and returns ways to check it and to read it. */
export function project(files) {
  const cwd = folder(files, join(scratch(), "project"));
  const read = (file, encoding = "utf8") => readFileSync(join(cwd, file), encoding);
  const run = (...args) => sitetrie(["check", ...args], { cwd });
  return {
    cwd,
    read,
    run,
    git(...args) {
      execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
        cwd,
        stdio: "pipe",
      });
      return this;
    },
    commit() {
      return this.git("init").git("add", "--all").git("commit", "--message", "Change");
    },
    move(from, to) {
      mkdirSync(dirname(join(cwd, to)), { recursive: true });
      return this.git("mv", from, to);
    },
    /** The position of the `nth` place where a file has `text`, as "file:line:column". */
    at(file, text, nth = 1) {
      const parts = read(file).split(text);
      if (parts.length <= nth) throw new Error(`${file} lacks ${text}`);
      const lines = parts.slice(0, nth).join(text).split("\n");
      return `${file}:${lines.length}:${[...lines.at(-1)].length + 1}`;
    },
    /** Returns each finding as its page's path, its `href` and its source. */
    async traced(...args) {
      const { stdout, stderr, code } = await run(...args, "--format", "jsonl");
      if (code > 1) throw new Error(stderr);
      const rows = parseLines(stdout).map(({ page, href, source }) => [
        new URL(page).pathname,
        href,
        source && `${source.file}:${source.line}:${source.column}`,
      ]);
      return rows.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
    },
  };
}
