// The links in the headers of a response.
import { FOLLOW, type Link } from "../core/links.js";
import { firstHeader, type HeaderList, headerValues } from "../core/response.js";
import { escapeHeader } from "../url/identity.js";
import { resolveLink } from "../url/resolver.js";
import { parseRefresh } from "./refresh.js";

export interface HeaderLink extends Link {
  readonly element: "refresh" | "header";
  /** In lower case. */
  readonly rel: readonly string[];
  /** The languages of an alternate, as written. */
  readonly languages: readonly string[];
  /** The target of a `Link` header as written. */
  readonly href?: string;
  /** It is a refresh without delay. */
  readonly immediate?: boolean;
}

export const NO_HEADER_LINKS: readonly HeaderLink[] = [];
const MAX_RELS = 16;
/** A target, a parameter, or the comma between two links (RFC 8288 section 3). */
const TOKEN = /<([^>]*)>?|;[\t ]*([^\t =;,]*)[\t ]*(?:=[\t ]*(?:"((?:[^"\\]|\\.)*)"?|([^;,]*)))?|,/g;

/** Returns the link in `Refresh`, and then the canonicals and the language alternates in `Link`. */
export function headerLinksOf(headers: HeaderList, url: string, ignoreParam: readonly string[]): readonly HeaderLink[] {
  if (!headers.includes("refresh") && !headers.includes("link")) return NO_HEADER_LINKS;
  const refresh = parseRefresh(firstHeader(headers, "refresh") ?? "");
  // Many sites send `Link` with every page, but only to preload or to name an API.
  const values = headerValues(headers, "link").filter((value) => /canonical|hreflang/i.test(value));
  if (!refresh && values.length === 0) return NO_HEADER_LINKS;
  const resolve = (target: string): Link => resolveLink(escapeHeader(target), url, ignoreParam);
  const links: HeaderLink[] = [];
  if (refresh?.target)
    links.push({
      ...resolve(refresh.target),
      element: "refresh",
      rel: [],
      languages: [],
      immediate: refresh.immediate,
    });
  for (const { target, parameters } of values.flatMap(parseLinkHeader)) {
    const named = (name: string): string[] => parameters.flatMap(([key, value]) => (key === name ? [value] : []));
    // With `anchor`, the link is about another resource.
    if (named("anchor").some((anchor) => resolve(anchor).url !== url)) continue;
    const rel = named("rel")[0]?.toLowerCase().match(/\S+/g)?.slice(0, MAX_RELS) ?? [];
    const languages = rel.includes("alternate") ? named("hreflang") : [];
    if (languages.length > 0 || rel.includes("canonical"))
      links.push({ ...resolve(target), element: "header", rel, languages, href: target });
  }
  return links.filter((link) => link.url !== "");
}

export const canonicalsIn = (links: readonly HeaderLink[]): string[] =>
  links.flatMap(({ kind, rel, url }) => (kind === FOLLOW && rel.includes("canonical") ? [url] : []));

interface LinkValue {
  readonly target: string;
  readonly parameters: [name: string, value: string][];
}

function parseLinkHeader(header: string): LinkValue[] {
  const links: LinkValue[] = [];
  let current: LinkValue | undefined;
  for (const [, target, name, quoted, bare = ""] of header.matchAll(TOKEN)) {
    if (name !== undefined) {
      current?.parameters.push([name.toLowerCase(), quoted?.replace(/\\(.)/g, "$1") ?? bare.trim()]);
    } else {
      current = target === undefined ? undefined : { target, parameters: [] };
      if (current) links.push(current);
    }
  }
  return links;
}
