// The anchors that a generator gives a page.
import { unescape as percentDecoded } from "node:querystring";
import { NOT_RELATIVE } from "../../../../extract/parsers/markdown/resolve.js";
import type { Heading, MarkdownScan } from "../../../../extract/parsers/markdown/scan.js";
import { type Adder, isHabit, type Rules } from "../types.js";
import { type Document, holds, type Part } from "./document.js";
import { asciiSlug, casedGithubSlug, githubSlug } from "./syntax.js";

/** Matches an id in a list of attributes, as in `{#id}`, `{: #id }` and `{ .class id="id" }`. */
const ATTRIBUTE_ID = /\{(?::? ?|[^{}\n]{1,200}? )(?:#+|id=["']?)([^\s{}"']+)[^{}\n]{0,200}\}/g;
const COMMENT = /<!--(?:(?!<!--).)*?-->/gs;
/** A line such as `@include "a.md"` or `::embed{file=a.md}` is for a plugin of the site's own. */
const OTHER_INCLUDE = /^[ \t]*[@!:{<][-@!:{<%# ]{0,9}(include|import|embed|insert|snippet|partial).{0,200}\.mdx?\b/im;
/** Braces are code in MDX, so plugins take the id of a heading from marks such as `||id||` and `[#id]`. */
const MARKED_ID = /(?<=\|\||\[#|\(\()[a-z][\w-]*(?=(\|\||\]|\)\))\s*$)/i;
const HEADING_ATTRIBUTES = /\{(?::| *[#.]| *[\w-]+=)[^{}]*\} *$/;

/** MDX needs a backslash before each brace. */
const idsListedIn = (text: string): string[] =>
  Array.from(text.matchAll(ATTRIBUTE_ID), ([, id]) => id.replaceAll("\\", ""));

export interface Anchors {
  readonly names: Set<string>;
  /** Another version of the generator would make these. */
  readonly possible: Set<string>;
  /** What may add others in a build. */
  readonly adders: readonly Adder[];
}

export function anchorsIn(parts: readonly Part[], read: (path: string) => Document, rules: Rules): Anchors {
  const [names, possible] = [new Set<string>(), new Set<string>()];
  const counts = rules.slugs.map(() => new Set<string>());
  const adders: Adder[] = [];
  for (const part of parts) {
    const { scan, prose } = read(part.path);
    const text = prose.slice(part.start, part.end);
    const listed = rules.hasNoIds ? [] : idsListedIn(text);
    for (const name of [...scan.ids, ...listed, ...(rules.anchors?.(text, part.path) ?? [])]) names.add(name);
    const headings = scan.headings.filter(({ offset, depth }) => depth > 0 && holds(part, offset));
    for (const id of headings.flatMap((heading) => MARKED_ID.exec(heading.text)?.[0] ?? [])) names.add(id);
    for (const term of rules.terms?.(text) ?? [])
      headings.push({ offset: part.start, depth: 2, source: term, text: term, typeset: term });
    for (const at of counts.keys())
      for (const name of slugsOf(rules, headings, at, part.isImported ? new Set() : counts[at]))
        (at === 0 ? names : possible).add(name);
    const isStub = text.includes("<!--") && !/\S/.test(text.replace(COMMENT, "")) && parts.length === 1;
    adders.push(
      ...rules.adders(text, part.path),
      [headings.some(({ text }) => text.includes("{{_")), "a template tag"],
      [isStub, "what fills a page that has only comments"],
      [text.search(rules.include ?? /$^/) >= 0 || OTHER_INCLUDE.test(text), "an include that cannot be read"],
    );
  }
  return { names, possible, adders: adders.filter(([isPresent]) => isPresent) };
}

/** If a site's rule for anchors cannot be read, its links may show that it is a usual one, at least for most headings. */
export function withUsualSlugs(rules: Rules, scans: readonly MarkdownScan[]): Rules {
  const urls = scans.flatMap(({ links }) => links.flatMap(({ url }) => (NOT_RELATIVE.test(url) ? [] : url)));
  const titles = scans.flatMap(({ headings }) => headings.map(({ text }) => text.trim()));
  const ids = new Set([...scans.flatMap((scan) => scan.ids), ...idsListedIn(titles.join("\n"))]);
  const fragments = [...new Set(urls.map((url) => percentDecoded(url.split("#")[1] ?? "")))].filter(
    (name) => name !== "" && !ids.has(name),
  );
  const usual = [githubSlug, asciiSlug, casedGithubSlug].find((slug) => {
    const names = new Set(titles.map((title) => slug(title)));
    return isHabit(fragments.filter((name) => names.has(name)).length, fragments.length);
  });
  return {
    ...rules,
    slugs: usual ? [({ text }) => usual(text.trim())] : [],
    adders: (text, path) => [[true, "the site's own way of naming headings"], ...rules.adders(text, path)],
  };
}

function* slugsOf(rules: Rules, headings: readonly Heading[], variant: number, taken: Set<string>): Generator<string> {
  const { slugs, separator = "-", hasNoIds, hasNoTitleId } = rules;
  const repeats = new Map<string, number>();
  for (const heading of headings) {
    const attributes = (hasNoIds ? undefined : HEADING_ATTRIBUTES.exec(heading.text)?.[0]) ?? "";
    if (heading.hasId || /#|\bid=/.test(attributes)) continue;
    const [text, typeset] = [heading.text, heading.typeset].map((one) =>
      attributes ? one.replace(HEADING_ATTRIBUTES, "").trim() : one,
    );
    const slug = slugs[variant]({ text, typeset, source: heading.source });
    let name = slug;
    // Python-Markdown also numbers the first heading that has no letters.
    while (taken.has(name) || (name === "" && separator === "_"))
      name = slug + separator + repeats.set(slug, (repeats.get(slug) ?? 0) + 1).get(slug);
    taken.add(name);
    if (heading.depth > 1 || !hasNoTitleId) yield name;
  }
}
