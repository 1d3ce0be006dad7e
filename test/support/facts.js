// The facts of a crawl, an oracle that gets those of a page from the tree of parse5, and a generator of pages for it.
import { join } from "node:path";
import { parse } from "parse5";
import { crawl } from "sitetrie";
import { CrawlStore } from "../../dist/store/crawl-store.js";
import { scratch } from "./site.js";

/** Crawls with `facts`, and returns the stored facts by path. Without `start`, it only reads `db`. */
export async function factsOfCrawl(start, { db = join(scratch(), "facts.db"), ...options } = {}) {
  if (start) (await crawl(start, { facts: true, db, ...options })).close();
  const open = await CrawlStore.openGraph(db);
  const { graph } = open;
  const all = Array.from({ length: graph.size }, (_, node) => [new URL(graph.url(node)).pathname, graph.facts(node)]);
  open.close();
  return Object.fromEntries(all);
}

const names = (text) => new Set(text.split(" "));
const BLOCKS = names("div p section article main nav aside header footer h1 h2 ul li table tbody tr td form");
const ENDS_WORD = names("br img button select");
const NOT_TEXT = names("head script style template noscript svg nav aside select");
const TEMPLATE_ROLES = names("navigation complementary banner contentinfo");
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

const attributesOf = (node) => Object.fromEntries(node.attrs?.map(({ name, value }) => [name, value]) ?? []);
const collapse = (text) => text.replace(/[\t\n\f\r ]+/g, " ").replace(/^ | $/g, "");

/** The text of an element with the `alt` of its images. */
function textOf(node, skips) {
  if (node.nodeName === "#text") return node.value;
  if (!node.tagName || skips.includes(node.tagName)) return "";
  const text = (attributesOf(node).alt ?? "") + node.childNodes.map((child) => textOf(child, skips)).join("");
  return BLOCKS.has(node.tagName) || ENDS_WORD.has(node.tagName) ? ` ${text} ` : text;
}

const hasLabel = (node) =>
  ["aria-label", "title"].some((name) => attributesOf(node)[name]?.trim()) || node.childNodes?.some(hasLabel);

/** `blocks` is the main text, as the words and symbols of each block. `unnamed` lists the `href` of such links. */
export function factsByParse5(html) {
  const texts = { page: "", main: "" };
  const found = { h1: undefined, h1Count: 0, missingAlt: 0, unnamed: [] };
  function visit(node, around) {
    const name = node.tagName;
    const attributes = attributesOf(node);
    const { role } = attributes;
    const isMain = name === "main" || role === "main";
    const isTemplate = TEMPLATE_ROLES.has(role) || (["header", "footer"].includes(name) && !around.section);
    const inside = {
      skipped: around.skipped || NOT_TEXT.has(name) || "hidden" in attributes || isTemplate,
      hidden: around.hidden || "hidden" in attributes || "aria-hidden" in attributes,
      noscript: around.noscript || name === "noscript",
      main: around.main || isMain,
      section: around.section || isMain || name === "section" || name === "article",
    };
    const write = (text) => {
      if (around.skipped) return;
      texts.page += text;
      if (inside.main) texts.main += text;
    };
    if (node.nodeName === "#text") write(node.value);
    if (name === "h1" && !inside.noscript && ++found.h1Count && !found.h1)
      found.h1 = collapse(textOf(node, ["script", "style", "noscript"])) || undefined;
    const isExcused = inside.hidden || inside.noscript || role === "none" || attributes["aria-label"]?.trim();
    if (name === "img" && !("alt" in attributes) && !isExcused) found.missingAlt++;
    if (name === "a" && !inside.hidden && !hasLabel(node) && !/[^\s\xad]/.test(textOf(node, ["script", "style"])))
      found.unnamed.push(attributes.href);
    const gap = BLOCKS.has(name) ? "\0" : ENDS_WORD.has(name) ? " " : "";
    write(gap);
    for (const child of node.childNodes ?? []) visit(child, inside);
    write(gap);
  }
  visit(parse(html, { scriptingEnabled: false }), {});
  const isWord = (token) => /[\p{L}\p{N}]/u.test(token);
  const blocks = (isWord(texts.main) ? texts.main : texts.page)
    .replaceAll("\xad", "")
    .split("\0")
    .map((block) => block.replace(UNSPACED, " $& ").match(/\S+/g) ?? []);
  return { ...found, blocks, words: blocks.flat().filter(isWord).length };
}

const TEXTS = [
  ..."one two 3 é &eacute; &#233; &#x65; &amp; &nbsp; &shy; &copy &notit; &NotEqualTilde; 日本 ไทย 😀 - — &#150; &lt;".split(
    " ",
  ),
  ...["&CounterClockwiseContourIntegral;", " ", " ", " ", "\n", "\r\n", " < ", " & ", "<!-- x -->"],
];
const LEAVES = [
  ...["<br>", "<img>", "<img alt=''>", "<img alt='a &amp; b'>", "<img role=none>", "<img aria-label=x>"],
  ...["<script>x y</script>", "<style>x y</style>", "<template><h1>x</h1><img></template>"],
  ...["<svg><title>icon</title><path/></svg>", "<svg/>", "<noscript>x<img></noscript>"],
];
const ATTRIBUTES = ["hidden", "aria-hidden=true", "title=x", "title=' '", "role=navigation", "role=banner", "id=i"];
const INLINE = ["span", "b", "a", "my-long-element", "button"];
const FLOW = [..."div div p p section article main nav aside header footer h1 h2 ul table".split(" "), ...INLINE];
const CHILDREN = { ul: "li", table: "tr", tr: "td" };

/** Valid HTML with landmarks, hidden elements and awkward text. It leaves out some optional end tags. */
export function pageWithText(random) {
  let links = 0;
  function element(name, ancestors, allowed) {
    const attribute = random(6) ? "" : name === "div" && random(2) ? "role=main" : random.pick(ATTRIBUTES);
    const start = `<${[name, attribute, name === "a" && `href=/${links++}`].filter(Boolean).join(" ")}>`;
    const inside = name === "a" ? allowed : [...INLINE, "p", "h1", "h2"].includes(name) ? INLINE : FLOW;
    const end = ["li", "tr", "td"].includes(name) && random(2) ? "" : `</${name}>`;
    return start + content([...ancestors, name], inside) + end;
  }
  function content(ancestors, allowed) {
    const choices = allowed.filter((name) => !["a", "button"].includes(name) || !ancestors.includes(name));
    const child = CHILDREN[ancestors.at(-1)];
    return random.join(4, () => {
      if (child) return element(child, ancestors, allowed);
      if (ancestors.length < 5 && random(2)) return element(random.pick(choices), ancestors, allowed);
      return random(5) ? random.join(8, () => random.pick(TEXTS)) : random.pick(LEAVES);
    });
  }
  return `<!doctype html><title>x</title><body>${content([], FLOW)}${content([], FLOW)}`;
}
