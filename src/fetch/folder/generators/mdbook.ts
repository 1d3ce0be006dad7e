import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { scanMarkdown } from "../../../extract/parsers/markdown/scan.js";
import { nestsTooDeeply } from "../../../extract/parsers/markdown/tree.js";
import { nearestPath } from "../paths.js";
import { at, entriesOf } from "./config/data.js";
import { termsIn } from "./markdown/syntax.js";
import { withValues } from "./markdown/templates.js";
import { joinPath, joinRoute, stemOf } from "./paths.js";
import type { Site } from "./site/index.js";
import { pastOf } from "./site/past.js";
import { OUTSIDE, type Rules, unchecked } from "./types.js";

const ADDS_NO_ANCHORS =
  /^(links|index|toc|mermaid|katex|svgbob|plantuml|graphviz|open-on-gh|last-changed|pagetoc|gettext|alerts)$/;
const ADDS_NO_CHAPTERS = /^(admonish|variables|emojicodes|quiz|tabs|cmdrun|embedify|footnote|linkcheck2?)$/;

const slug = (text: string): string =>
  text
    .trim()
    .replace(/\s/g, "-")
    .replace(/[^\p{Alphabetic}\p{N}_-]/gu, "");

/** Older versions give a footnote its bare label as an anchor. */
const footnotesIn = (text: string): RegExp =>
  new RegExp(`^(${text.match(/(?<=^\[\^)[\w-]+(?=\]:)/gm)?.join("|") ?? ""})$`);

export function mdbook(site: Site): Rules {
  const config = site.read();
  const source = site.folder(at(config, "book", "src"), "src");
  site.setBase(at(config, "output", "html", "site-url"));
  const summary = joinPath(source, "SUMMARY.md");
  const listed = site.text(summary) || site.text(site.build.templateOf(summary) ?? summary);
  const { links } = scanMarkdown(nestsTooDeeply(listed) ? "" : listed, false);
  const chapters = new Set(links.flatMap(({ url }) => (url ? joinPath(source, percentDecoded(url)) : [])));
  const preprocessors = entriesOf(at(config, "preprocessor")).filter(([name]) => !ADDS_NO_ANCHORS.test(name));
  const names = preprocessors.map(([name]) => name).join(" or ");
  site.changesPages = preprocessors.length > 0;
  if (/(?<![a-z])(link|url|path|replace)/.test(names)) site.changesLinks = true;
  // A preprocessor may write the list of chapters.
  const listsAll = chapters.size === 0 || preprocessors.some(([name]) => /summary|chapter-list/.test(name));
  // The summary's entry for a chapter that has been moved is reported, and the chapter is judged at its new place.
  const lost = [...chapters].filter((path) => !site.has(path));
  const lostNames = new Set(lost.map((path) => posix.basename(path)));
  const left = new Set(lost.filter((path) => site.had(path, "recently")).map((path) => posix.dirname(path)));
  const renamed = new Set(left.size > 0 ? lost.flatMap((path) => pastOf(site.files).newPathsOf(path)) : []);
  const isListed = (path: string): boolean =>
    chapters.has(path) ||
    renamed.has(path) ||
    path === summary ||
    lostNames.has(posix.basename(path)) ||
    left.has(posix.dirname(path));
  site.addPages(source, (name, _, path) => {
    const route = `${site.home}${stemOf(name).replace(/(^|\/)readme$/i, "$1index")}.html`;
    // A file that is not there may be a chapter that the build writes.
    return name.endsWith(".md") ? { route, isHidden: !listsAll && !isListed(path) && site.has(path) } : undefined;
  });
  const adder = preprocessors.find(([name]) => !ADDS_NO_CHAPTERS.test(name))?.[0];
  const unlisted = new Set([...site.pages.values()].flatMap(({ route, isHidden }) => (isHidden ? route : [])));
  if (adder) site.possible.set({ test: (route) => unlisted.has(route) }, `the preprocessor ${adder}`);
  site.copy(source, site.home, (name) => !name.endsWith(".md"));
  const [first] = chapters;
  if (site.pages.has(first)) site.publish(site.home, first);
  for (const name of ["print.html", "404.html", "toc.html"]) site.publish(site.home + name);
  for (const [from] of entriesOf(at(config, "output", "html", "redirect")))
    site.publish(joinRoute(site.home, from.split("#")[0]));
  site.mayPublish(site.home, "(theme|css|fonts)/.*|favicon.*");
  /** The entry of a chapter that is lost or misspelled is a fault, although the build does not mind it. */
  const isCreated = (path: string): boolean =>
    chapters.has(path) &&
    !site.has(path) &&
    at(config, "build", "create-missing") !== false &&
    !site.build.whyMayWrite(path) &&
    pastOf(site.files).isWhole &&
    !site.hasNamesake(path) &&
    !site.hasLost(path) &&
    !site.has(nearestPath(site.files, path) ?? path);
  const isSmart = at(config, "output", "html", "smart-punctuation") ?? at(config, "output", "html", "curly-quotes");
  return {
    resolve({ path, file, embedded }, page) {
      const chapter = joinPath(source, path);
      if (isCreated(file === summary ? chapter : joinPath(page.path, "..", path.replace(/\.html$/, ".md"))))
        return unchecked("mdBook creates an empty page for a chapter that has no file");
      if (file === summary) return site.has(chapter) ? { kind: "file", path: chapter } : site.atFile(chapter);
      // A link to README.md becomes README.html, although that chapter is index.html.
      const target = site.atRoute(path.replace(/\.md$/, ".html"), page);
      // A book without a base path is often one part of its host, and its own routes have an ending.
      if (target.kind === "missing" && site.base === undefined && /^\/[^.]*$/.test(path) && !site.hasNamesake(path))
        return OUTSIDE;
      // A preprocessor may resolve a name that is no path, such as that of a Rust item.
      const isName = !embedded && !/\/|\.(md|html)$/.test(path);
      return target.kind === "missing" && isName && names
        ? unchecked(`the preprocessor ${names} may resolve the name`)
        : target;
    },
    // Before version 0.5, only ASCII letters were put in lower case, and smart punctuation was off.
    slugs: [
      ({ text, typeset }) => slug(isSmart === false ? text : typeset).toLowerCase(),
      ({ text, typeset }) => slug(isSmart ? typeset : text).replace(/[A-Z]+/g, (word) => word.toLowerCase()),
    ],
    adders: (text, path) => [
      [preprocessors.length > 0 && /\{\{|<[A-Z][a-z]|^\w+\[/m.test(text), `the preprocessor ${names}`],
      [/^: /m.test(text), "a definition list"],
      [text.includes("[^"), "a footnote of an older version", footnotesIn(text)],
      [site.text(path).includes("```admonish"), "the preprocessor admonish"],
    ],
    anchors: (text) => termsIn(text).map((term) => slug(term).toLowerCase()),
    expand(written) {
      const { url } = withValues(written, at(config, "preprocessor", "variables", "variables"));
      // A variable for the root is often empty until the book is published.
      return {
        url: written[0] === "{" && url[0] === "/" && !url.startsWith(site.home) ? joinRoute(site.home, url) : url,
      };
    },
    resolvesReferences: preprocessors.length > 0,
    includesAnyText: true,
    include: /(?<!\\)\{\{\s*#include\s+(?<name>[^\s:}]+)(?::(?<part>[^\s}]*))?\s*\}\}/g,
  };
}
