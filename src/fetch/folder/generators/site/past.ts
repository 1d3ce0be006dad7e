// What Git remembers of a repository's pages and headings.
import { groupBy, memoized } from "../../../../util/collections.js";
import { squeezed } from "../../../../util/text.js";
import type { FolderIndex } from "../../files.js";
import { isolatedGit } from "../../git.js";
import { bareOf, foldersOf } from "../paths.js";

/** This many of the latest commits that remove a file are read. */
const MAX_COMMITS = "--max-count=2000";
/** The readers of a site may not yet have noticed what it lost in this time before its last commit. */
const RECENT_SECONDS = 90 * 24 * 60 * 60;
/** A branch that renames a heading has at most this many commits. */
const BRANCH_COMMITS = 20;
const REMOVED_HEADING = /^-#+([^{\n]*)(?:\{:? ?#([^\s}]+))?/gm;

/** A route and the path of its file usually end with the same two names, apart from number prefixes and punctuation. */
const tailOf = (target: string): string =>
  bareOf(target)
    .split("/")
    .slice(-2)
    .map((name) => squeezed(name.replace(/^\d+[-_.]/, "")))
    .join("/");

const removedAnchors = (patch: string): string[] =>
  Array.from(patch.matchAll(REMOVED_HEADING), ([, text, id]) =>
    squeezed(id ?? text.replace(/(`[^`]*`)|\]\([^()]*\)|<[^<>]*>/g, "$1")),
  );

/** Files that are gone. */
interface Losses {
  readonly pageCount: number;
  /** Whether one may have been at a path or a route. */
  fits(target: string): boolean;
  /** Whether one, or a folder that is gone with them, had exactly this path. */
  has(path: string): boolean;
}

/** Git only runs when there is a question. */
export class Past {
  readonly #files: FolderIndex;
  readonly #run = memoized<ReturnType<typeof isolatedGit>, void>(() => isolatedGit(this.#files.root));
  readonly #git = memoized((args) => this.#run()(...args.split("\0")));

  constructor(files: FolderIndex) {
    this.#files = files;
  }

  /** Whether Git has every commit, which a shallow clone does not. */
  get isWhole(): boolean {
    return this.ask("rev-parse", "--is-shallow-repository").trim() === "false";
  }

  /** The files of the last commit. */
  get tracked(): string[] {
    return this.ask("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0");
  }

  /** Both periods include the changes that are not committed. */
  readonly lost: (period: "recently" | "ever") => Losses = memoized((period) => {
    const log = ["log", "--format=", "-z", "--name-only", "--no-renames", "--diff-filter=D", MAX_COMMITS];
    const deleted = this.ask(...log, ...(period === "ever" ? [] : [this.recently]));
    const isGone = (path: string): boolean => this.#files.kind(path.replace(/\/$/, "")) === undefined;
    const paths = [...deleted.split("\0"), ...this.tracked].filter(isGone);
    // A page that only has another ending now is not lost.
    const tails = new Set(
      paths.filter((path) => isGone(`${bareOf(path)}.md`) && isGone(`${bareOf(path)}.mdx`)).map(tailOf),
    );
    const exact = new Set(paths.flatMap((path) => foldersOf(`${path}/`)).filter(isGone));
    const pageCount = new Set(paths.filter((path) => /\.mdx?$/.test(path))).size;
    return {
      pageCount,
      fits: (target: string) => tails.has(tailOf(target)),
      has: (path: string) => exact.has(`${path}/`),
    };
  });

  /** The argument that limits `git log` to recent commits. */
  get recently(): string {
    return `--max-age=${Math.max(0, Number(this.ask("log", "-1", "--format=%ct")) - RECENT_SECONDS)}`;
  }

  /** The paths to which the last commits or a staged change moved a file. */
  newPathsOf(path: string): string[] {
    return (this.#moves().get(path) ?? []).map(([, , to]) => to);
  }

  readonly #moves = memoized<Map<string, RegExpMatchArray[]>, void>(() => {
    const format = ["-z", "--name-status", "--find-renames", "--diff-filter=R"];
    const staged = this.ask("diff-index", "--cached", ...format, "HEAD");
    const committed = this.ask("log", "--format=", ...format, `-${BRANCH_COMMITS}`, this.recently);
    return groupBy((staged + committed).matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g), ([, from]) => from);
  });

  /** Whether a file has changes that are not committed, and that no reader has seen. */
  isEdited(path: string): boolean {
    const committed = this.ask("cat-file", "blob", `HEAD:${path}`);
    return committed !== "" && squeezed(committed) !== squeezed(this.#files.text(path));
  }

  /** Whether the last commits or a later edit took a heading out of a page, and put no tag there that could write it. */
  hasDropped(path: string, anchor: string): boolean {
    const commits = this.ask("rev-list", "--first-parent", `-${BRANCH_COMMITS}`, "HEAD").trim().split("\n");
    const bases = [...commits.slice(0, 2), commits.at(-1)];
    return bases.some((base) => base && this.#droppedSince(base).get(path)?.has(squeezed(anchor)));
  }

  readonly #droppedSince = memoized((base) => {
    const diff = [`--work-tree=${this.#files.root}`, "diff-index", "--patch", "--unified=0", "--diff-filter=M"];
    return new Map(
      this.ask("-c", "core.quotePath=false", ...diff, base, "--", "*.md", "*.mdx", "*.markdown")
        .split(/^diff --git /m)
        .filter((patch) => !/^\+.*(\{[{%]|<[A-Z]|::: |8<|[@!:]include)/m.test(patch))
        .map((patch) => [/^--- a\/([^\t\n]*)/m.exec(patch)?.[1], new Set(removedAnchors(patch))]),
    );
  });

  ask(...args: string[]): string {
    return this.#git(args.join("\0"));
  }
}

const pasts = new WeakMap<FolderIndex, Past>();
export const pastOf = (files: FolderIndex): Past =>
  pasts.get(files) ?? (pasts.set(files, new Past(files)).get(files) as Past);
