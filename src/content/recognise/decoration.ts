// Tells what only decorates a page from what stands for words: permalinks, text in two copies, drawings and embeds.

import { classesOf, Hint } from "../hints.js";
import {
  Element,
  find,
  findOutermost,
  isElement,
  isHeading,
  isShown,
  isWords,
  labelOf,
  lineage,
  localTarget,
  type Node,
  neighbor,
} from "../tree.js";
import { edgeOf } from "./inline.js";

const PERMALINK_MARK = /^(?:[¶#§\u200b\ue000-\uf8ff]|🔗|⚓\ufe0e?)$/u;

/** Empties a permalink. The link stays, because it names the anchor that the page prefers for its heading. */
export function recognisePermalink(link: Element): void {
  if (link.children.length > 3) return;
  let first: Node | undefined = link.children.at(0);
  while (first !== undefined && isElement(first) && first.hints === 0 && first.name !== "svg")
    first = first.children.at(0);
  const code = typeof first === "string" && !link.has(Hint.decoration) ? first.charCodeAt(0) : 0;
  if ((code > 47 && code < 123) || !link.attribute("href")?.includes("#")) return;
  const shown = link.children.filter((child) => !isElement(child) || !child.has(Hint.readerOnly));
  const text = labelOf(Object.assign(new Element("a"), { children: shown }));
  const isIcon = text === "" && localTarget(link) !== undefined && !find(link, ({ name }) => name === "img");
  if (!isIcon && !PERMALINK_MARK.test(text ?? "") && !(link.has(Hint.decoration) && !isWords(text ?? "a"))) {
    // Some generators make the whole heading its own permalink.
    if (link.parent && isHeading(link.parent) && link.parent.children.every((node) => node === link || !isWords(node)))
      link.hints &= ~Hint.decoration;
    return;
  }
  link.children = [];
  link.hints = 0;
}

/** A heading that links to its own page, or back to a table of contents, is a plain heading. */
export function unlinkHeading(heading: Element, isInPage: (link: Element) => boolean): void {
  const links = findOutermost(heading, ({ name, children }) => name === "a" && children.length > 0);
  if (links.length !== 1 || labelOf(links[0]) !== labelOf(heading)) return;
  if (isInPage(links[0])) links[0].become("span", ["href", links[0].attribute("href") as string]);
}

/** A line of navigation has no more nodes than this, and no longer label than "Previous:" in another language. */
const MAX_NAVIGATION_NODES = 20;
const MAX_STEP_LABEL_LENGTH = 20;

/** A line of labels with several links that `rel` declares to be steps through a document is a `<nav>`. */
export function recogniseNavigation(line: Element): void {
  const { name, children } = line;
  if ((name !== "p" && name !== "div") || children.length > MAX_NAVIGATION_NODES) return;
  const isPart = (node: Node) => (isElement(node) ? node.name === "a" : node.trim().length <= MAX_STEP_LABEL_LENGTH);
  const steps = children.filter((node) => isElement(node) && node.has(Hint.step));
  if (steps.length > 1 && children.every(isPart)) line.become("nav");
}

const hasText = (element: Element): boolean => labelOf(element) !== "";

/** A link or a button that shares a heading with its title is a tool, such as "View source". */
const isToolOfHeading = (tool: Element): boolean =>
  (tool.name === "a" || tool.name === "button") &&
  isHeading(tool.parent as Element) &&
  labelOf(tool.parent as Element) !== labelOf(tool);

/** Of a text for the eye and its copy for screen readers, it keeps one. A text without a copy stays if it says something. */
export function chooseCopy(element: Element, index: number): void {
  const parent = element.parent as Element;
  const text = labelOf(element);
  if (element.has(Hint.eyeOnly) && element.attribute("role")?.endsWith("dialog")) element.hints |= Hint.hidden;
  if (text === "" || element.name === "img") return;
  const beside = ([-1, 1] as const).flatMap((step) => neighbor(parent.children, index, step) ?? []);
  const texts = beside.map((node) =>
    isElement(node) ? (node.has(Hint.eyeOnly | Hint.hidden) ? "" : labelOf(node)) : node.trim(),
  );
  const isAlone = beside.length === 0;
  if (element.has(Hint.readerOnly)) {
    const isCopy = beside.some(
      (node, at) => text !== undefined && texts[at] === text && !(isElement(node) && node.has(Hint.readerOnly)),
    );
    // These help to get around the page, as "Skip to content" and "opens in a new tab" do.
    const isInLink = parent.name === "a" && texts.some((other) => other !== "") && !/\d/.test(text ?? "");
    const isSignpost =
      element.name === "a" || element.name === "label" || (isHeading(element) && element.name !== "h1");
    if (isCopy || isInLink || isSignpost || isToolOfHeading(parent)) element.hints |= Hint.hidden;
    else {
      element.hints |= Hint.box;
      // A price is often followed by a sentence that says it again.
      for (const [at, node] of beside.entries())
        if (isElement(node) && !node.has(Hint.readerOnly) && spellsOut(text, texts[at])) node.hints |= Hint.hidden;
    }
  } else if (text !== undefined) {
    const isCopy = beside.some(
      (node, at) =>
        texts[at] === text ||
        (isElement(node) && node.has(Hint.readerOnly) && hasText(node) && says(labelOf(node) ?? "", text)),
    );
    const joinsDigits = /\d\d/.test(edgeOf(parent.children[index - 1], -1) + edgeOf(parent.children[index + 1], 0));
    const isOrnament = !isWords(text) && !isAlone && !joinsDigits && !/[-−+±<>=≤≥≠≈÷%°\p{Sc}✓✔✗✘★☆]/u.test(text);
    if ((isCopy || isOrnament) && !find(element, ({ name }) => name === "img" || name === "math"))
      element.hints |= Hint.hidden;
  }
}

/** Whether a text for screen readers has the whole of a number that is shown beside it, and no other. */
function spellsOut(spoken = "", shown = ""): boolean {
  const digits = shown.replace(/\D/g, "");
  if (digits.length < 2 || /\p{L}/u.test(shown) || spoken.replace(/\D/g, "") !== digits) return false;
  return spoken.replace(/[\s,]/g, "").includes(shown.replace(/[\s,]/g, ""));
}

/** A text for screen readers stands for its neighbor unless that has a number and it has none. */
const says = (spoken: string, shown: string): boolean => /\d/.test(spoken) || !/\d/.test(shown);

/** Keeps the labels of a chart or a diagram, in the order in which it draws them. */
export function recogniseDrawing(svg: Element): void {
  const labels = svg.has(Hint.eyeOnly)
    ? []
    : findOutermost(svg, ({ name }) => /^(text|foreignobject|defs|symbol)$/i.test(name));
  const wordsOf = (node: Node): string =>
    isElement(node) ? (node.name === "style" ? "" : node.children.map(wordsOf).join(" ")) : node;
  const texts = labels
    .filter(({ name }) => name !== "defs" && name !== "symbol")
    .map((label) => wordsOf(label).trim())
    .filter(isWords);
  if (texts.length > 1) svg.become("p", [], [texts.join("; ")]);
}

const EMBED_NAMES: Record<string, string> = { audio: "Audio", video: "Video" };

/** Turns a frame, a video or the like into a link to it. */
export function recogniseEmbed(embed: Element): void {
  const source = find(embed, ({ name }) => name === "source") ?? embed;
  const url =
    embed.attribute("data-src") || embed.attribute("src") || embed.attribute("data") || source.attribute("src");
  if (!url || /^(about|javascript|data|blob):/.test(url) || /^[01]$/.test(embed.attribute("width") ?? "")) return;
  const label = embed.attribute("title") || embed.attribute("aria-label");
  const standIn = EMBED_NAMES[embed.name] ?? "Embedded content";
  embed.become("a", ["href", url, "embed", label ? "" : "unnamed"], [label || standIn]);
  embed.hints |= Hint.box;
}

const STATE_BADGE = /(?:^|\s)price__\S*?(sale|sold-out)(?:\s|$)/;
/** The box of a price has few parts, and lies at most this far around its badges. */
const MAX_BADGE_SIBLINGS = 20;
const MAX_BADGE_DEPTH = 3;

/**
 * A shop may send the badges "Sale" and "Sold out" with every price, and show one only if a class of the price names its
 * state. This hides the others, which would call every product sold out.
 */
export function recogniseStateBadge(badge: Element): void {
  const stateOf = (one: Element) => STATE_BADGE.exec(one.attribute("class") ?? "")?.[1];
  const [state, { children }] = [stateOf(badge), badge.parent as Element];
  if (state === undefined || children.length > MAX_BADGE_SIBLINGS || /\d/.test(labelOf(badge) ?? "0")) return;
  if (!children.filter(isElement).some((other) => (stateOf(other) ?? state) !== state)) return;
  const boxes = [...lineage(badge.parent)].slice(0, MAX_BADGE_DEPTH);
  if (!boxes.some((box) => classesOf(box).some((name) => name.endsWith(state)))) badge.hints |= Hint.decoration;
}

/** The version or the date that stands beside a heading is shorter than this. */
const MAX_SIDE_LABEL_LENGTH = 60;
const MAX_HEADER_NODES = 8;

/** Moves a value that a section's header has before its heading behind it. It would be read as the end of the section before. */
export function recogniseSectionHeader(header: Element): void {
  if (header.children.length > MAX_HEADER_NODES) return;
  const parts = header.children.filter(isShown);
  const heading = parts.pop();
  if (heading === undefined || !isElement(heading) || !isHeading(heading) || heading.name === "h1") return;
  const labels = parts.map((part) => (isElement(part) && !part.isBlock ? labelOf(part) : undefined));
  if (labels.every((label) => label !== undefined && label.length < MAX_SIDE_LABEL_LENGTH) && /\d/.test(labels.join()))
    header.children = [heading, ...parts];
}
