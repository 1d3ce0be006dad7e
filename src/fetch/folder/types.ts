import type { Mount } from "../../core/graph.js";
import type { LinkList } from "../../core/links.js";
import type { HeaderList } from "../../core/response.js";
import type { FolderIndex } from "./files.js";

export type FileLookup =
  /** With `readAs`, the file's links are resolved against that URL. `headers` come from the host's rules. */
  | { kind: "file"; path: string; readAs?: string; headers?: HeaderList }
  /** A file of a repository that links may lead to, but whose own links are not checked. */
  | { kind: "target"; path: string }
  /** A folder of a repository that has no README. */
  | { kind: "listing" }
  /** A page that the host makes itself, such as one above the root of a repository, or a serverless function. */
  | { kind: "outside" }
  | { kind: "moved"; to: string; status: number; fragment?: string }
  /** A redirect whose chain never ends. */
  | { kind: "loop" }
  /** `path` is where to look for a similar name, and `note` is the cause in words. */
  | { kind: "missing"; status?: number; path?: string; note?: string };

/** Maps URLs to the files of a folder and back. */
export interface FolderHost extends Mount {
  readonly files: FolderIndex;
  /** What decides the responses besides the files, as text for a fingerprint. */
  readonly rules?: string;
  /** Finds the response to a URL that `mountOf` assigns to this folder. */
  lookup(url: string): FileLookup;
  /** In a repository: returns where the links of a file lead on GitHub, which has only what Git tracks. */
  onGitHub?(links: LinkList, from: string): LinkList;
  /** In a repository: returns the other URLs of a generator's page or file, by its route and by its source. */
  aliasesOf?(url: string): string[];
  starts(): string[];
  /** Yields the pages that were not reached under any of their URLs, sorted by path. */
  unreached(reached: Iterable<string>, isReached: (url: string) => boolean): Iterable<string>;
  /** Returns the URL of the file that a link to this missing path most likely meant. */
  near(path: string): string | undefined;
}
