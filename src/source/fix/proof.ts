// A link that fails by a generator's rules may work by a site's own, and its replacement may then fail. So an edit needs
// proof that does not rest on those rules alone: the site's authors use the new address, or Git shows a plain move.
import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import type { Documents } from "../../fetch/folder/generators/markdown/documents.js";
import { bareOf, pathIn } from "../../fetch/folder/generators/paths.js";
import { pastOf } from "../../fetch/folder/generators/site/past.js";
import { addTo } from "../../util/collections.js";
import { GitHistory } from "./git-history.js";

export const UNCONFIRMED =
  "the site's own code or settings may make the link work as it is, and no other link has the new target.";

/** What the links of a site that work by its generator's rules show. */
interface Usage {
  /** The paths that are written for each file. */
  readonly paths: Map<string, string[]>;
  /** Each is a file, a `#` and an anchor. */
  readonly anchors: Set<string>;
  readonly missingAnchors: Set<string>;
}

/** Every way of naming headings keeps their English letters. They differ in what becomes of all other characters. */
export const differInLettersOnly = (a: string, b: string): boolean =>
  a.replace(/[a-z]+/gi, "a") === b.replace(/[a-z]+/gi, "a");

export class Proof {
  readonly #documents: Documents;
  #usage: Usage | undefined;
  #plainMoves: GitHistory | undefined;

  constructor(documents: Documents) {
    this.#documents = documents;
  }

  /** The recent moves since the site's setup last changed. A change that comes with a move may keep the old routes. */
  get plainMoves(): GitHistory {
    const { files, setup, isExtended, build } = this.#documents.site;
    const past = pastOf(files);
    if (this.#plainMoves) return this.#plainMoves;
    const isEdited = setup.some((path) => past.isEdited(path));
    const paths = [...setup, ...build.scriptPlaces].filter((path) => path !== "" && !path.startsWith(".."));
    const log = ["--literal-pathspecs", "log", "-1", "--format=%H", past.recently, "--", ...paths];
    const last = isEdited ? "HEAD" : past.ask(...log).trim();
    const commits = [past.recently, last ? `${last}..HEAD` : "HEAD"];
    // A sidebar often changes together with a move.
    this.#plainMoves = new GitHistory(files.root, commits, !(isEdited && isExtended));
    return this.#plainMoves;
  }

  /** Whether a link names a file by all that its new path or route has and the missing one lacks. */
  hasNewAddress(file: string, missing: string): boolean {
    const place = missing[0] === "/" ? (this.#documents.site.routesOf(file).at(0) ?? file) : file;
    const [before, after] = [missing, place].map((one) => bareOf(one).split("/"));
    const first = after.findIndex((name, at) => name !== before[at]);
    // The name alone does not show that a file has left a folder.
    const hasLeftFolder = first === after.length - 1 && before.length > after.length;
    const tail = `/${after.slice(hasLeftFolder ? Math.max(0, first - 1) : first).join("/")}`.replace("//", "/");
    return (this.#used.paths.get(file) ?? []).some((path) => `/${bareOf(path)}`.endsWith(tail));
  }

  /** Whether a path in another letter case is right. The name of a file is, but a plugin may spell a route in any way. */
  hasCase(file: string, missing: string, written: string): boolean {
    const isFileName = /\.(?!html$)\w+$/.test(posix.basename(written));
    return isFileName || !this.#documents.site.isExtended || this.hasNewAddress(file, missing);
  }

  /** Whether an anchor of a file is the right one for a fragment that the file lacks. */
  hasAnchor(file: string, anchor: string, fragment: string): boolean {
    const { files, isExtended } = this.#documents.site;
    if (!isExtended || pastOf(files).hasDropped(file, fragment)) return true;
    const { anchors, missingAnchors } = this.#used;
    if (anchors.has(`${file}#${anchor}`)) return true;
    return differInLettersOnly(anchor, fragment) && anchors.size > missingAnchors.size;
  }

  get #used(): Usage {
    if (this.#usage) return this.#usage;
    const usage: Usage = { paths: new Map(), anchors: new Set(), missingAnchors: new Set() };
    const documents = this.#documents;
    for (const [link, file, page] of documents.links()) {
      const written = documents.site.text(file).slice(link.start, link.end);
      const to = documents.resolve(link, written, file, page);
      if (to?.kind !== "file") continue;
      addTo(usage.paths, to.path, pathIn(documents.expand(link, written, page)?.url ?? ""));
      if (to.fragment === undefined || !documents.site.pages.has(to.path)) continue;
      usage[documents.hasAnchor(to) ? "anchors" : "missingAnchors"].add(`${to.path}#${percentDecoded(to.fragment)}`);
    }
    this.#usage = usage;
    return usage;
  }
}
