import { Parser } from "htmlparser2";
import { type Alternate, MAX_ALTERNATES } from "../../core/facts.js";

/** Longer text is not treated as a URL, and is dropped. */
export const MAX_SITEMAP_URL_LENGTH = 16_384;
/** The parser's work for each tag grows with the depth. Real sitemaps reach about six. */
const MAX_DEPTH = 64;

export interface SitemapUrls {
  readonly pages: string[];
  readonly sitemaps: string[];
  /** The pages that have `<xhtml:link rel="alternate" hreflang>`, each with those. */
  readonly alternates: [page: string, alternates: Alternate[]][];
}

export interface SitemapReader {
  /** Returns the reason if it cannot read any further. */
  write(text: string): string | undefined;
  /** Returns the reason if the file was not a whole sitemap. */
  end(): string | undefined;
}

export const NOT_A_SITEMAP = "is not a sitemap: it holds neither a <urlset> nor a list of URLs";

const ROOTS = new Set(["urlset", "sitemapindex", "rss", "feed"]);
const prefixOf = (name: string) => name.slice(0, name.indexOf(":") + 1);

/** Reads `<urlset>`, `<sitemapindex>`, RSS and Atom, in any namespace or none. DTD entities are not expanded. */
export function xmlReader(found: SitemapUrls): SitemapReader {
  const open: string[] = [];
  /** The prefix of the root. Elements under another one, such as `image:loc`, are extensions. */
  let prefix: string | undefined;
  /** The depth of the element whose text is a URL, and the list that the URL belongs in. */
  let reading: { depth: number; list: string[] } | undefined;
  let text = "";
  let problem: string | undefined;
  let ending = false;
  /** What the current `<url>` has had so far. */
  let page: string | undefined;
  let alternates: Alternate[] = [];

  function listFor(name: string, parent: string | undefined): string[] | undefined {
    if (name === "loc") return parent === "url" ? found.pages : parent === "sitemap" ? found.sitemaps : undefined;
    // Some indexes leave out the <loc>.
    if (name === "sitemap") return found.sitemaps;
    return name === "link" && parent === "item" ? found.pages : undefined;
  }

  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        const lower = tag.toLowerCase();
        if (prefix === undefined && ROOTS.has(lower.slice(prefixOf(lower).length))) prefix = prefixOf(lower);
        const name = prefix && lower.startsWith(prefix) ? lower.slice(prefix.length) : lower;
        const parent = open.at(-1);
        if (open.push(name) > MAX_DEPTH) {
          problem = prefix === undefined ? "is not a sitemap" : "is nested too deeply, and the rest is not read";
          parser.pause();
        }
        if (prefix === undefined) return;
        const list = listFor(name, parent);
        reading = list && { depth: open.length, list };
        text = "";
        if (parent === "url" && /(^|:)link$/.test(name) && attributes.rel?.toLowerCase() === "alternate") {
          const { hreflang: lang, href: url } = attributes;
          if (lang && url && url.length <= MAX_SITEMAP_URL_LENGTH && alternates.length < MAX_ALTERNATES)
            alternates.push({ lang, url });
        }
        const isPage = name === "link" && parent === "entry" && (attributes.rel ?? "alternate") === "alternate";
        if (isPage && attributes.href && attributes.href.length <= MAX_SITEMAP_URL_LENGTH)
          found.pages.push(attributes.href);
      },
      ontext(more) {
        if (reading && text.length <= MAX_SITEMAP_URL_LENGTH) text += text === "" ? more.trimStart() : more;
      },
      onclosetag() {
        if (reading?.depth === open.length) {
          // A URL whose element is only closed by the end of the file may be truncated.
          if (!ending && text !== "" && text.length <= MAX_SITEMAP_URL_LENGTH) reading.list.push(text.trim());
          page = text.trim();
          reading = undefined;
        }
        if (open.pop() !== "url") return;
        if (page && alternates.length > 0) found.alternates.push([page, alternates]);
        [page, alternates] = [undefined, []];
      },
    },
    { xmlMode: true },
  );

  return {
    write(more) {
      parser.write(more);
      return problem;
    },
    end() {
      const isCutOff = open.some((name) => ROOTS.has(name));
      ending = true;
      parser.end();
      if (prefix === undefined) return NOT_A_SITEMAP;
      return isCutOff ? "ends before its closing tag, and is only read up to there" : undefined;
    },
  };
}
