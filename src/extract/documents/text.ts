// Plain text and Markdown as HTML.
import { escapeText } from "entities/escape";
import Slugger from "github-slugger";
import type { HastNode } from "satteri";
import { names } from "../../content/tags.js";
import { scanMarkdown } from "../parsers/markdown/scan.js";
import { loadMarkdownParser, nestsTooDeeply } from "../parsers/markdown/tree.js";
import type { Converted } from "./types.js";

/** The elements that Markdown may have, much as on GitHub. Any other tag, such as that of `List<T>`, stays text. */
const ELEMENTS = names(`
  a abbr b blockquote br caption center cite code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img
  ins kbd li mark ol p picture pre q s samp section small source span strike strong sub summary sup table tbody td tfoot
  th thead tr tt u ul var wbr`);

/** Only its line breaks and spaces give plain text a structure, so all of them are kept. */
export const convertText = (text: string): Converted => ({
  html: `<pre>\n${escapeText(text.replaceAll("\f", "\n"))}</pre>`,
});

export function convertMarkdown(text: string): Converted {
  if (nestsTooDeeply(text)) return convertText(text);
  const { markdownToHast, hastToHtml } = loadMarkdownParser();
  const root = markdownToHast(text, { features: { headingAttributes: true } });
  const slugger = new Slugger();
  function visit(node: HastNode): void {
    if (node.type === "raw") {
      node.value = node.value.replace(/<(?=\/?([a-z][^\s/<>]*)|\?)/gi, (open, name = "") =>
        ELEMENTS.has(name.toLowerCase()) ? open : "&lt;",
      );
    }
    if (node.type === "element" && /^h[1-6]$/.test(node.tagName)) node.properties.id ??= slugger.slug(textOf(node));
    if ("children" in node) for (const child of node.children) visit(child as HastNode);
  }
  visit(root);
  return { html: hastToHtml(root), title: scanMarkdown(text, false).title };
}

function textOf(node: HastNode): string {
  if (node.type === "text") return node.value;
  return "children" in node ? node.children.map((child) => textOf(child as HastNode)).join("") : "";
}
