import { type Dirent, opendirSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { SitetrieError } from "../../core/errors.js";
import { UrlTable } from "../../core/url-table.js";
import { memoized } from "../../util/collections.js";
import { decodeBytes } from "../../util/decode.js";
import { messageOf } from "../../util/errors.js";
import { IntList } from "../../util/int-list.js";
import { relativePath } from "../../util/paths.js";

/** `escape` is a symlink that leads out of the folder; `other` is a pipe, a device or a symlink to nothing. */
const KINDS = ["other", "file", "folder", "linked-folder", "escape"] as const;
export type EntryKind = (typeof KINDS)[number];

/** Files in these folders are served when a link leads to them, but they do not count as the site's own pages. */
export const isUnlisted = (folder: string): boolean => /(^|\/)(\.git|node_modules)$/.test(folder);

export const isFolder = (kind: EntryKind | undefined): boolean => kind === "folder" || kind === "linked-folder";
export const childPath = (folder: string, name: string): string => (folder === "" ? name : `${folder}/${name}`);

/** A listing of this size has some 30,000 entries. */
const LONG_LISTING_BYTES = 1 << 20;

/** To open a folder as a stream takes several times as long as to list it, but a long listing would fill the memory. */
const listFolder = (path: string): Iterable<Dirent> =>
  statSync(path).size < LONG_LISTING_BYTES ? readdirSync(path, { withFileTypes: true }) : streamFolder(path);

function* streamFolder(path: string): Generator<Dirent> {
  const listing = opendirSync(path, { bufferSize: 512 });
  try {
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) yield entry;
  } finally {
    listing.closeSync();
  }
}

/** Returns the index of a folder. A run has one of these, so that all its steps share the listings. */
export type Listings = (path: string) => FolderIndex;

export const newListings = (): Listings => memoized((path) => new FolderIndex(path));

/**
 * Indexes the contents of a folder by relative path, with "/" as the separator. A name only exists if a directory
 * listing has exactly that name. Paths are therefore case-sensitive on every file system, and no `..`, backslash or
 * device name can reach the disk.
 */
export class FolderIndex {
  readonly root: string;
  /** The paths are packed, because a folder may hold a million files. The entries of a listing have consecutive ids. */
  readonly #paths = new UrlTable();
  readonly #kinds = new IntList();
  /** The range of entry ids of each folder that has been listed, indexed by the folder's id. The root's id is 0. */
  readonly #firsts = new IntList();
  readonly #ends = new IntList();

  #hasLinks = false;

  constructor(path: string) {
    this.root = realpathSync(path);
  }

  /** Returns the kind of entry at a path. It is `escape` for any path through a symlink that leaves the folder. */
  kind(path: string): EntryKind | undefined {
    if (path === "") return "folder";
    let id = this.#paths.find(path);
    if (id === 0) {
      const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
      const parentKind = this.kind(parent);
      if (!isFolder(parentKind)) return parentKind === "escape" ? parentKind : undefined;
      this.#list(parent);
      id = this.#paths.find(path);
    }
    return id === 0 ? undefined : KINDS[this.#kinds.get(id)];
  }

  count(folder: string): number {
    const id = this.#list(folder);
    return this.#ends.get(id) - this.#firsts.get(id);
  }

  /** Yields the entries of a folder in the file system's order. `kind` must have found the folder first. */
  *entries(folder: string): Generator<[path: string, kind: EntryKind]> {
    const id = this.#list(folder);
    for (let entry = this.#firsts.get(id); entry < this.#ends.get(id); entry++) {
      yield [this.#paths.text(entry), KINDS[this.#kinds.get(entry)]];
    }
  }

  /**
   * Yields every file in the file system's order. A symlinked folder is skipped, because its target is inside the root
   * and is listed under its real name.
   */
  *all(folder = ""): Generator<string> {
    for (const [path, kind] of this.entries(folder)) {
      if (kind === "file") yield path;
      else if (kind === "folder" && !isUnlisted(path)) yield* this.all(path);
    }
  }

  /** Yields the files whose paths match. */
  *matching(pattern: RegExp): Generator<string> {
    for (const path of this.all()) if (pattern.test(path)) yield path;
  }

  /** Returns the path of an entry that exists, with its symlinks resolved. */
  realPath(path: string): string {
    if (!this.#hasLinks) return path;
    return relativePath(this.root, realpathSync.native(this.onDisk(path)));
  }

  onDisk(path: string): string {
    return join(this.root, path);
  }

  /** Reads a file of settings, such as `.gitignore`. */
  text(path: string): string {
    try {
      return decodeBytes(readFileSync(this.onDisk(path)));
    } catch (error) {
      const cause = `Cannot read ${this.onDisk(path)}: ${messageOf(error).split(",")[0]}.`;
      throw new SitetrieError("BAD_FILE", `${cause} Check its permissions.`);
    }
  }

  #list(folder: string): number {
    const id = folder === "" ? 0 : this.#paths.find(folder);
    if (this.#firsts.get(id) !== 0) return id;
    this.#firsts.set(id, this.#paths.size + 1);
    try {
      for (const entry of listFolder(this.onDisk(folder))) {
        const path = childPath(folder, entry.name);
        this.#kinds.set(this.#paths.add(path), KINDS.indexOf(this.#kindOf(entry, path)));
      }
    } catch (error) {
      const cause = `Cannot list ${this.onDisk(folder)}: ${messageOf(error).split(",")[0]}.`;
      throw new SitetrieError("BAD_FILE", `${cause} Check its permissions, or move it out of the site.`);
    }
    this.#ends.set(id, this.#paths.size + 1);
    return id;
  }

  #kindOf(entry: Dirent, path: string): EntryKind {
    if (entry.isFile()) return "file";
    if (entry.isDirectory()) return "folder";
    if (!entry.isSymbolicLink()) return "other";
    this.#hasLinks = true;
    try {
      const real = realpathSync(this.onDisk(path));
      if (real !== this.root && !real.startsWith(join(this.root, sep))) return "escape";
      const stats = statSync(real);
      return stats.isFile() ? "file" : stats.isDirectory() ? "linked-folder" : "other";
    } catch {
      return "other";
    }
  }
}
