import { type Dirent, opendirSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { SitetrieError } from "../../core/errors.js";
import { UrlTable } from "../../core/url-table.js";
import { messageOf } from "../../util/errors.js";
import { IntList } from "../../util/packed-arrays.js";

/** `escape` is a symlink that leads out of the folder; `other` is a pipe, a device or a symlink to nothing. */
const KINDS = ["other", "file", "folder", "linked-folder", "escape"] as const;
export type Kind = (typeof KINDS)[number];

/** Served when a link leads there, but no part of a site's own pages. */
const NOT_SEARCHED = /(^|\/)(\.git|node_modules)$/;

export const isFolder = (kind: Kind | undefined): boolean => kind === "folder" || kind === "linked-folder";
export const within = (folder: string, name: string): string => (folder === "" ? name : `${folder}/${name}`);

/**
 * What a folder holds, by paths relative to it, with "/" between their parts. A name exists only if a listing has it
 * letter for letter. So case counts on every file system, and no `..`, backslash or device name can reach the disk.
 */
export class Files {
  readonly root: string;
  /** Packed, as a folder may hold a million files. The entries of one listing have consecutive numbers. */
  readonly #paths = new UrlTable();
  readonly #kinds = new IntList();
  /** By a folder's number, 0 for the root: the range of its entries, once it has been listed. */
  readonly #firsts = new IntList();
  readonly #ends = new IntList();

  constructor(path: string) {
    this.root = realpathSync(path);
  }

  /** What the path names. For a path through a symlink that leads out, `escape`. */
  kind(path: string): Kind | undefined {
    if (path === "") return "folder";
    let id = this.#paths.find(path);
    if (id === 0) {
      const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
      const above = this.kind(parent);
      if (!isFolder(above)) return above === "escape" ? above : undefined;
      this.#list(parent);
      id = this.#paths.find(path);
    }
    return id === 0 ? undefined : KINDS[this.#kinds.get(id)];
  }

  count(folder: string): number {
    const id = this.#list(folder);
    return this.#ends.get(id) - this.#firsts.get(id);
  }

  /** The paths in a folder that `kind` has found, in the file system's order. */
  *entries(folder: string): Generator<[path: string, kind: Kind]> {
    const id = this.#list(folder);
    for (let entry = this.#firsts.get(id); entry < this.#ends.get(id); entry++) {
      yield [this.#paths.text(entry), KINDS[this.#kinds.get(entry)]];
    }
  }

  /** Every file, in the file system's order. A linked folder lies inside, so its files come under their real names. */
  *all(folder = ""): Generator<string> {
    for (const [path, kind] of this.entries(folder)) {
      if (kind === "file") yield path;
      else if (kind === "folder" && !NOT_SEARCHED.test(path)) yield* this.all(path);
    }
  }

  onDisk(path: string): string {
    return join(this.root, path);
  }

  #list(folder: string): number {
    const id = folder === "" ? 0 : this.#paths.find(folder);
    if (this.#firsts.get(id) !== 0) return id;
    this.#firsts.set(id, this.#paths.size + 1);
    try {
      const listing = opendirSync(this.onDisk(folder), { bufferSize: 512 });
      try {
        for (let entry = listing.readSync(); entry; entry = listing.readSync()) {
          const path = within(folder, entry.name);
          this.#kinds.set(this.#paths.add(path), KINDS.indexOf(this.#kindOf(entry, path)));
        }
      } finally {
        listing.closeSync();
      }
    } catch (error) {
      const cause = `Cannot list ${this.onDisk(folder)}: ${messageOf(error).split(",")[0]}.`;
      throw new SitetrieError("BAD_FILE", `${cause} Check its permissions, or move it out of the site.`);
    }
    this.#ends.set(id, this.#paths.size + 1);
    return id;
  }

  #kindOf(entry: Dirent, path: string): Kind {
    if (entry.isFile()) return "file";
    if (entry.isDirectory()) return "folder";
    if (!entry.isSymbolicLink()) return "other";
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
