// What Git remembers of a repository's pages and headings.
import { memoized } from "../../../util/collections.js";
import type { FolderIndex } from "../files.js";
import { isolatedGit } from "../git.js";
import { bareOf, foldersOf } from "./paths.js";

/** This many of the latest commits that remove a file, or that change one page, are read. */
const MAX_COMMITS = "--max-count=2000";

/** A route and the path of its file usually end with the same two names, apart from number prefixes. */
const tailOf = (target: string): string =>
  bareOf(target)
    .toLowerCase()
    .split("/")
    .slice(-2)
    .map((name) => name.replace(/^\d+[-_.]/, ""))
    .join("/");

/** Leaves out all that the ways of naming headings differ in. */
export const lettersOf = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Git only runs when there is a question. */
export class Past {
  readonly #files: FolderIndex;
  #run: ((...args: string[]) => string) | undefined;
  #tracked: string[] | undefined;
  #lost: { tails: Set<string>; paths: Set<string> } | undefined;

  constructor(files: FolderIndex) {
    this.#files = files;
  }

  /** The files of the last commit. */
  get tracked(): string[] {
    this.#tracked ??= this.#git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0");
    return this.#tracked;
  }

  /** Whether a file that is gone may have been at this path or route. */
  hadFile(target: string): boolean {
    return this.#losses().tails.has(tailOf(target));
  }

  /** Whether a file or a folder that is gone had exactly this path. */
  hadPath(path: string): boolean {
    return this.#losses().paths.has(`${path}/`);
  }

  /** Whether a file has changes that are not committed, and that no reader has seen. */
  isEdited(path: string): boolean {
    const committed = this.#git("cat-file", "blob", `HEAD:${path}`);
    return committed !== "" && lettersOf(committed) !== lettersOf(this.#files.text(path));
  }

  /** The letters of each heading and id that a page has had. */
  readonly anchorsOf = memoized((path) => {
    const patches = this.#git("log", "--format=", "--patch", "--unified=1", MAX_COMMITS, "--", `:(literal)${path}`);
    const found = patches.matchAll(
      /^[-+]#+([^{\n]*)|^[-+](.*)\n.[-=]{3,}\r?$|(?:\{:? ?#|\b(?:id|name)=["'])([^\s"'}]+)/gm,
    );
    const ids = Array.from(found, ([, hashed, underlined, id]) => hashed ?? underlined ?? id);
    return new Set(ids.map((text) => lettersOf(text.replace(/\]\([^()]*\)|<[^<>]*>/g, ""))));
  });

  #losses(): { tails: Set<string>; paths: Set<string> } {
    if (this.#lost) return this.#lost;
    const deleted = this.#git("log", "--format=", "-z", "--name-only", "--no-renames", "--diff-filter=D", MAX_COMMITS);
    const isGone = (path: string): boolean => this.#files.kind(path.replace(/\/$/, "")) === undefined;
    const paths = [...deleted.split("\0"), ...this.tracked].filter(isGone);
    this.#lost = {
      tails: new Set(paths.map(tailOf)),
      paths: new Set(paths.flatMap((path) => foldersOf(`${path}/`)).filter(isGone)),
    };
    return this.#lost;
  }

  #git(...args: string[]): string {
    this.#run ??= isolatedGit(this.#files.root);
    return this.#run(...args);
  }
}
