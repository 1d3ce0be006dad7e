// Judges the links of the files that a site shows.
import { UNDEFINED_REFERENCE } from "../../../../core/links.js";
import type { MarkdownLink, MarkdownScan } from "../../../../extract/parsers/markdown/scan.js";
import { leavingUrl } from "../../../../url/mounts.js";
import { memoized } from "../../../../util/collections.js";
import type { FolderIndex } from "../../files.js";
import { absentUrl, outsideUrl, urlOfPath } from "../../paths.js";
import type { Destination, Documents } from "../markdown/documents.js";
import { joinPath } from "../paths.js";
import type { Page } from "../types.js";
import { Misses } from "./misses.js";

const ELSEWHERE = "the target is not part of the site";

/** A file of a site, with the path by which its generator knows it. */
export interface SiteFile {
  readonly documents: Documents;
  readonly path: string;
  /** The site shows the file, but it is a README or the like, and keeps GitHub's rules. */
  readonly isForGitHub: boolean;
}

/** `cause` says why the link is not checked. */
export type JudgedLink = MarkdownLink & { cause?: string };
export type JudgedScan = Omit<MarkdownScan, "links"> & { links: JudgedLink[]; text: string };

export class InsideLinks {
  readonly #files: FolderIndex;
  readonly #base: string;
  readonly #missesOf = memoized((documents: Documents) => new Misses(documents));

  constructor(files: FolderIndex, base: string) {
    [this.#files, this.#base] = [files, base];
  }

  /** Returns the URL of the file that a generator knows by this path. */
  readonly urlOf = memoized((path): string => urlOfPath(this.#base, this.#files.realPath(path)));

  scan(owner: SiteFile): JudgedScan {
    const { documents, path } = owner;
    const scan = documents.scan(path);
    const links = scan.links.flatMap((link) => {
      const found = documents.pagesShowing(path, link.offset).flatMap((page) => this.#resolve(link, owner, page));
      // Many pages may show a partial, and a link in it is one link wherever it leads to the same place.
      return found.length === 1 ? found : [...new Map(found.map((one) => [one.url, one])).values()];
    });
    const published = [...documents.anchorsOf(path).names].filter(Boolean);
    return { ...scan, links, published, text: documents.site.text(path) };
  }

  #resolve(link: MarkdownLink, { documents, path }: SiteFile, page: Page): JudgedLink[] {
    const written = documents.site.text(path).slice(link.start, link.end);
    const unchecked = (cause = "only a build can resolve the target") => [
      { ...link, isTag: false, url: written, isUnchecked: true, cause },
    ];
    const isReference = link.url.startsWith(UNDEFINED_REFERENCE);
    const isUndefined = isReference ? documents.isUndefined(link.url, page) : undefined;
    if (isUndefined === false || (isUndefined && link.isTag)) return [];
    const target: Destination | undefined = isUndefined
      ? { kind: "missing", path }
      : isReference
        ? documents.resolveReference(written)
        : documents.resolve(link, written, path, page);
    const isJudged = target?.kind === "missing" || (target?.kind === "file" && !isReference);
    const doubt = isJudged && this.#missesOf(documents).whyMayWork(link, path, target);
    if (doubt) return unchecked(doubt);
    if (isReference && target?.kind === "missing") return [{ ...link, isTag: false }];
    if (!target) return [{ ...link, url: documents.expand(link, written, page)?.url ?? link.url, isUnchecked: false }];
    if (target.kind === "unchecked") return unchecked(target.cause);
    if (target.kind === "outside")
      return [{ ...link, url: outsideUrl(this.#base, written), isUnchecked: false, cause: target.cause ?? ELSEWHERE }];
    const url = target.kind === "missing" ? this.#missingUrl(target.path.replace(/^\//, "")) : this.urlOf(target.path);
    const { offset, start, end, embedded, text } = link;
    const whole = target.fragment === undefined ? url : `${url}#${target.fragment}`;
    return [{ offset, start, end, embedded, text, url: whole, isUnchecked: false }];
  }

  /** A missing route is shown as if it were a path, so it may name a file of the repository that the site lacks. */
  #missingUrl(path: string): string {
    const leaving = leavingUrl(this.#base, path);
    const url = leaving ?? urlOfPath(this.#base, path);
    return leaving || this.#files.kind(joinPath(path)) !== undefined ? absentUrl(url, "unpublished") : url;
  }
}
