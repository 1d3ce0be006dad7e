import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { addTo } from "../../util/collections.js";
import { bestEffort } from "../../util/file-errors.js";

/** This many of the latest commits that remove or rename a file are read. */
const MAX_COMMITS = 2000;
/** Git pairs files that are half alike, as two short pages with the same boilerplate are. A new name needs more. */
const MIN_SIMILARITY = 90;
const CHANGES = ["--raw", "-z", "--no-abbrev", "--find-renames", "--diff-filter=DR"];
const CHANGE = /:\d+ \d+ (\w+) \w+ (?:D\0([^\0]+)|R(\d+)\0([^\0]+)\0([^\0]+))\0/g;

/** The renames in a repository, staged ones included. Without Git, or outside a repository, there are none. */
export class GitHistory {
  readonly #git: (...args: string[]) => string;
  /** Where the last file that left a path is now. It is undefined if that file was deleted. */
  readonly #moves = new Map<string, string | undefined>();
  /** The earlier places of each file, with its contents there. */
  readonly #origins = new Map<string, { path: string; blob: string; text?: string }[]>();

  constructor(root: string) {
    this.#git = isolatedGit(root);
    const staged = this.#git("diff-index", "--cached", ...CHANGES, "HEAD");
    const committed = this.#git("log", "--format=", "--topo-order", `--max-count=${MAX_COMMITS}`, ...CHANGES);
    // The changes come latest first, so this holds the fate of the file that was at a path at the time of each.
    const fates = new Map<string, string | undefined>();
    for (const [, blob, deleted, similarity, from = deleted, to] of (staged + committed).matchAll(CHANGE)) {
      const isMove = to && (Number(similarity) >= MIN_SIMILARITY || posix.basename(from) === posix.basename(to));
      const fate = !isMove ? undefined : fates.has(to) ? fates.get(to) : to;
      fates.set(from, fate);
      if (!this.#moves.has(from)) this.#moves.set(from, fate);
      if (fate !== undefined) addTo(this.#origins, fate, { path: from, blob });
    }
  }

  /** Returns the path that a file has moved to. Paths are relative to the root. */
  movedTo(path: string): string | undefined {
    return this.#moves.get(path);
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

/**
 * A checkout may be someone else's, and its config can make Git run programs: a file system monitor, a signature check,
 * the fetch of a missing object. So only `rev-parse` sees that config, and the rest runs in an empty repository that
 * borrows the objects. The function returns what Git printed before any failure.
 */
function isolatedGit(root: string): (...args: string[]) => string {
  // A hook gets variables that name its own repository.
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_)/.test(name)));
  // Windows looks for a program in the working directory first.
  const run = (args: string[], env: object = {}): string =>
    spawnSync("git", args, { cwd: tmpdir(), env: { ...inherited, ...env }, encoding: "utf8", maxBuffer: 1 << 28 })
      .stdout ?? "";
  const paths = ["objects", "index", "shallow"].flatMap((name) => ["--git-path", name]);
  const found = existsSync(join(root, ".git"))
    ? run(["-C", root, "rev-parse", ...paths, "HEAD"], { GIT_ALLOW_PROTOCOL: "" })
    : "";
  const [objects, index, shallow, head = ""] = found.split("\n");
  if (!/^[\da-f]{40,64}$/.test(head)) return () => "";
  const sha256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
  return (...args) => {
    const empty = mkdtempSync(join(tmpdir(), "sitetrie-git-"));
    try {
      mkdirSync(join(empty, "refs"));
      writeFileSync(join(empty, "HEAD"), `${head}\n`);
      writeFileSync(join(empty, "config"), `[core]\nbare = true\n${head.length === 64 ? sha256 : ""}`);
      bestEffort(() => copyFileSync(resolve(root, shallow), join(empty, "shallow")));
      const borrowed = { GIT_OBJECT_DIRECTORY: resolve(root, objects), GIT_INDEX_FILE: resolve(root, index) };
      return run(args, {
        ...borrowed,
        GIT_DIR: empty,
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_CONFIG_GLOBAL: join(empty, "none"),
      });
    } finally {
      rmSync(empty, { recursive: true, force: true });
    }
  };
}
