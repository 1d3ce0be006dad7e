// Compares the content that sitetrie finds with the true main element of each page.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { is, selectAll } from "css-select";
import { parseDocument } from "htmlparser2";
import MarkdownIt from "markdown-it";

const INLINE = /^(a|abbr|acronym|b|cite|code|em|i|kbd|samp|small|span|strong|sub|sup|tt|u|var|wbr)$/;

function textOf(node, gap) {
  if (node.type === "text") return node.data;
  if (node.type !== "tag") return "";
  if (node.name === "br") return "\n";
  const text = node.children.map((child) => textOf(child, gap)).join("");
  return INLINE.test(node.name) ? text : gap + text + gap;
}

/** Matches a block in which each power and index has its sign, as in `A_s`, because "As" would be another name. */
function patternOf(node) {
  if (node.type !== "tag" || node.name === "br") return textOf(node, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const inner = node.children.map(patternOf).join("");
  const sign = { sub: "_", sup: "\\^" }[node.name];
  return sign ? `${sign}(?:${inner}|\\(${inner}\\))` : inner;
}

/** The F1 of two texts, each taken as a bag of words. */
function wordF1(...texts) {
  const counts = new Map();
  let total = 0;
  for (const [side, text] of texts.entries()) {
    for (const [word] of text.toLowerCase().matchAll(/[\p{L}\p{N}_]+/gu)) {
      if (!counts.has(word)) counts.set(word, [0, 0]);
      counts.get(word)[side]++;
      total++;
    }
  }
  return total === 0 ? 1 : [...counts.values()].reduce((sum, pair) => sum + 2 * Math.min(...pair), 0) / total;
}

/**
 * Scores the lines of the `pages` format against the files under `root`, whose main elements `selector` matches. A code
 * block is intact if a Markdown parser reads back every character, apart from line breaks at its ends. A table has no
 * room for a fence, so a block of one line in a cell may be a code span in a cell.
 */
export function accuracy(pages, root, selector) {
  const parser = new MarkdownIt();
  const trim = (code) => code.replace(/^\n+|\n+$/g, "");
  const result = { pages: 0, f1: 0, blocks: 0, intact: 0 };
  for (const { url, text, markdown } of pages) {
    const path = decodeURI(new URL(url).pathname).replace(/\/$/, "/index.html");
    const main = selectAll(selector, parseDocument(readFileSync(join(root, path), "utf8")));
    if (main.length === 0) continue;
    result.pages++;
    result.f1 += wordF1(text, main.map((element) => textOf(element, " ")).join(""));
    const tokens = parser.parse(markdown, {});
    const fences = tokens.filter(({ type }) => type === "fence").map(({ content }) => trim(content));
    const spans = tokens
      .flatMap(({ children }, at) => (/^t[dh]_open$/.test(tokens[at - 1]?.type) ? children : []))
      .flatMap(({ type, content }) => (type === "code_inline" ? content : []));
    for (const pre of selectAll("pre:not(pre pre)", main)) {
      const code = trim(textOf(pre, ""));
      if (code.trim() === "") continue;
      result.blocks++;
      const isSigned = (fence) => new RegExp(`^\\n*${patternOf(pre)}\\n*$`).test(`\n\n${fence}\n\n`);
      if (fences.includes(code) || (is(pre, ":is(td, th) *") && spans.includes(code)) || fences.some(isSigned))
        result.intact++;
    }
  }
  return { ...result, f1: result.f1 / result.pages };
}
