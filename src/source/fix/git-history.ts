import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isolatedGit } from "../../fetch/folder/git.js";
import { addTo } from "../../util/collections.js";

/** This many of the latest commits that remove or rename a file are read. */
const MAX_COMMITS = 2000;
/** Git pairs files that are half alike, as two short pages with the same boilerplate are. A new name needs more. */
const MIN_SIMILARITY = 90;
const VERSION = /^(v|version-)?\d+(\.(\d+|x))+$|^v\d+$/;
const CHANGES = ["--raw", "-z", "--no-abbrev", "--find-renames", "--diff-filter=DR"];
const CHANGE = /:\d+ \d+ (\w+) \w+ (?:D\0([^\0]+)|R(\d+)\0([^\0]+)\0([^\0]+))\0/g;

/** Git pairs any two copies of a page, as those of two versions are. If one of these paths exists, it may have done so. */
function rivalsOf(from: string, to: string): string[] {
  const [before, after] = [from.split("/"), to.split("/")];
  const depths = Array.from({ length: Math.min(before.length, after.length) - 1 }, (_, at) => at + 2);
  const twins = depths.map((depth) => [...after.slice(0, -depth), ...before.slice(-depth)].join("/"));
  const fork = before.findIndex((name, at) => name !== after[at]);
  const changesVersion = VERSION.test(before[fork]) && VERSION.test(after[fork]);
  const paths = changesVersion ? [...twins, before.slice(0, fork + 1).join("/")] : twins;
  // A page may only have got another ending, in the commit that also made the copy.
  const renamed = from.replace(/\.mdx?$/, (ending) => (ending === ".md" ? ".mdx" : ".md"));
  return [...paths, renamed].filter((path) => path !== from && path !== to);
}

/** The renames in a repository, staged ones included. Without Git, or outside a repository, there are none. */
export class GitHistory {
  readonly #git: (...args: string[]) => string;
  /** Where the last file that left a path is now. It is undefined if that file was deleted. */
  readonly moves = new Map<string, string | undefined>();
  /** The earlier places of each file, with its contents there. */
  readonly #origins = new Map<string, { path: string; blob: string; text?: string }[]>();

  /** `commits` limits the log, in the arguments of `git log`. */
  constructor(root: string, commits: readonly string[] = [], withStaged = true) {
    this.#git = isolatedGit(root);
    const staged = withStaged ? this.#git("diff-index", "--cached", ...CHANGES, "HEAD") : "";
    const committed = this.#git(
      "log",
      "--format=",
      "--topo-order",
      `--max-count=${MAX_COMMITS}`,
      ...CHANGES,
      ...commits,
    );
    // The changes come latest first, so this holds the fate of the file that was at a path at the time of each.
    const fates = new Map<string, string | undefined>();
    for (const [, blob, deleted, similarity, from = deleted, to] of (staged + committed).matchAll(CHANGE)) {
      const isMove = to && (Number(similarity) >= MIN_SIMILARITY || posix.basename(from) === posix.basename(to));
      const isCertain = isMove && !rivalsOf(from, to).some((path) => existsSync(join(root, path)));
      const latest = fates.has(to) ? fates.get(to) : to;
      const fate = isCertain ? latest : undefined;
      fates.set(from, fate);
      if (!this.moves.has(from)) this.moves.set(from, fate);
      if (fate !== undefined) addTo(this.#origins, fate, { path: from, blob });
    }
  }

  /** Returns the earlier paths of a file at which it already had a link with this target. */
  formerPaths(path: string, target: string): string[] {
    const isBetween = (text: string): boolean =>
      ["(", "<", '"', "'", ": ", "="].some((mark) => text.includes(mark + target));
    return (this.#origins.get(path) ?? []).flatMap((origin) => {
      origin.text ??= this.#git("cat-file", "blob", origin.blob);
      return isBetween(origin.text) ? origin.path : [];
    });
  }
}
