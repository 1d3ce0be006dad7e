// Links that did not fail, but that are unlikely to lead a reader to the right place.

import { unescape as percentDecoded } from "node:querystring";
import { type Graph, mountsOf } from "../core/graph.js";
import { UNDEFINED_REFERENCE } from "../core/links.js";
import { hostnameOf, originOf, withoutOrigin } from "../core/origin.js";
import type { WordingReader } from "../findings/wording.js";
import { schemeOf } from "../url/address.js";
import { mountOf } from "../url/mounts.js";

const LOCAL_HOSTNAME = /^(127\.0\.0\.1|0\.0\.0\.0|\[::1\]|(.*\.)?localhost\.?)$/;
const [UNKNOWN, FINE, ALWAYS, FROM_ROOT] = [0, 1, 2, 3];

/** RFC 6068 lets the list of recipients be empty, as it is in a link that shares a page by mail. */
function isMalformedMailto(url: string): boolean {
  const [recipients, fields] = url.slice("mailto:".length).split("?", 2);
  const list = percentDecoded(recipients).trim();
  if (list === "") return !fields;
  const address = /^[^\s@/:<>]+@[\p{L}\p{M}\p{N}-]+(\.[\p{L}\p{M}\p{N}-]+)+$/u;
  // Mail programs also accept semicolons, and a name in front of an address in angle brackets.
  return !list.split(/[,;]/).every((one) => address.test(one.replace(/^[^<]*<([^<>]*)>\s*$/, "$1").trim()));
}

/** Says what is wrong with a URL, wherever it is linked from. */
function noteOn(url: string): string | undefined {
  const scheme = schemeOf(url);
  // The URL parser takes the drive letter of `C:\docs` for a scheme.
  if (scheme === "file:" || scheme.length === 2) return "a file on the author's computer";
  if (scheme === UNDEFINED_REFERENCE) return "the reference has no definition, so it is shown as text";
  if (scheme === "mailto:") return isMalformedMailto(url) ? "not a mail address" : undefined;
  return LOCAL_HOSTNAME.test(hostnameOf(url)) ? "an address on the reader's own computer" : undefined;
}

/** Judges the links that leave the site. */
export class Suspects {
  readonly #graph: Graph;
  readonly #wording: WordingReader;
  readonly #verdicts: Uint8Array;

  constructor(graph: Graph, wording: WordingReader) {
    this.#graph = graph;
    this.#wording = wording;
    this.#verdicts = new Uint8Array(graph.size);
  }

  /** Whether any link to the target can be suspect. */
  mayBeSuspect(target: number): boolean {
    if (this.#verdicts[target] === UNKNOWN) this.#verdicts[target] = this.#judge(target);
    return this.#verdicts[target] !== FINE;
  }

  isSuspect(page: number, occurrence: number, target: number): boolean {
    if (!this.mayBeSuspect(target)) return false;
    if (this.#verdicts[target] === ALWAYS) return true;
    // A link that spells out the host is meant to leave the site.
    return /^\s*\/(?![/\\])/.test(this.#wording.of(page, occurrence)?.href ?? "");
  }

  /** Explains a suspect link. If it omits the prefix of the site, the page with that prefix is suggested. */
  explain(target: number): { note?: string; suggestion?: string } {
    const graph = this.#graph;
    const url = graph.url(target);
    const base = this.#baseLeftBy(url);
    if (base === undefined) return { note: noteOn(url) };
    const meant = graph.find(base + url.slice(originOf(url).length + 1));
    const note = `a link from the root that leaves ${withoutOrigin(base)}`;
    return meant >= 0 && graph.state(meant) === "ok" ? { note, suggestion: graph.url(meant) } : { note };
  }

  /** Returns the origin of a link to the reader's own computer. One replacement mends all links to it. */
  localOriginOf(target: number): string | undefined {
    const url = this.#graph.url(target);
    return this.#verdicts[target] === ALWAYS && LOCAL_HOSTNAME.test(hostnameOf(url)) ? originOf(url) : undefined;
  }

  #judge(target: number): number {
    const reason = this.#graph.reason(target);
    const isSkipped = reason === "scheme" || reason === "external" || reason === "private";
    if (!isSkipped && !this.#graph.external(target)) return FINE;
    const url = this.#graph.url(target);
    // A link that omits the prefix may well work, and lead to another site on the same host.
    if (this.#baseLeftBy(url) !== undefined) return FROM_ROOT;
    return isSkipped && noteOn(url) !== undefined ? ALWAYS : FINE;
  }

  /** Returns the base of the folder that is published on the URL's origin, if the URL lies outside it. */
  #baseLeftBy(url: string): string | undefined {
    const mounts = mountsOf(this.#graph.info);
    const prefix = `${originOf(url)}/`;
    const base = mounts.find((mount) => mount.base.startsWith(prefix))?.base;
    return base === undefined || mountOf(mounts, url) ? undefined : base;
  }
}
