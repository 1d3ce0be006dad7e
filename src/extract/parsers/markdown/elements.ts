// The HTML and JSX elements inside Markdown, with the source ranges of their attributes.
import { decodeText } from "../../character-references.js";
import type { MarkdownNodes } from "./nodes.js";

/** The start of a tag, with its name, or of a comment or a declaration. */
const MARKUP = /<(?:\/?([a-zA-Z][^\t\n\f\r />]*)|!--|!\[CDATA\[|[!?]|\/(?!$))/g;
/** Matches the end of a start tag, or an attribute with its value in one of three forms. */
const ATTRIBUTE =
  /[\t\n\f\r /]*(?:>|([^\t\n\f\r />][^\t\n\f\r />=]*)(?:[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"?|'([^']*)'?|([^\t\n\f\r >]*)))?)/y;
/** These match from the end of `MARKUP` to the end of a comment, of a CDATA section, and of anything else. */
const REST: Readonly<Record<string, RegExp>> = { "<!--": /-?>|.*?--!?>/sy, "<![CDATA[": /.*?\]\]>/sy };
const OTHER_REST = /[^>]*>/y;
/** The content of these elements is text, up to their end tag. That of `plaintext` has no end. */
const RAW_TEXT_ENDS = new Map(
  ["iframe", "noembed", "noframes", "script", "style", "textarea", "title", "xmp"].map((name) => [
    name,
    new RegExp(`</${name}[\\t\\n\\f\\r />]`, "gi"),
  ]),
).set("plaintext", /$/g);

export interface Attribute {
  /** In lower case. */
  readonly name: string;
  /** The value as it is written, and its offset in the source. */
  readonly raw: string;
  readonly start: number;
}

export interface Element {
  /** In lower case. */
  readonly name: string;
  readonly offset: number;
  readonly attributes: Attribute[];
  readonly isJsx?: true;
}

export interface ElementHandler {
  /** While this is false, `text` is not called. */
  readonly readsText: boolean;
  open(element: Element): void;
  close(name: string): void;
  text(text: string): void;
}

/**
 * Reads a piece of HTML. `written` is its source, which starts at `offset`. A tokenizer that goes by single characters
 * would take as long as the Markdown parser does, so this one goes by patterns.
 */
export function readHtml(value: string, written: string, offset: number, handler: ElementHandler): void {
  const html = value.length === written.length ? value : alignLines(value, written);
  let textStart = 0;
  for (let at = 0; at >= 0; ) {
    const found = matchFrom(MARKUP, html, at);
    const textEnd = found?.index ?? html.length;
    if (textEnd > textStart && handler.readsText) handler.text(decodeText(html.slice(textStart, textEnd), false));
    if (!found) return;
    const name = found[1]?.toLowerCase();
    const rest = MARKUP.lastIndex;
    if (name === undefined || found[0][1] === "/") {
      if (name !== undefined && rest < html.length) handler.close(name);
      const pattern = REST[found[0]] ?? OTHER_REST;
      at = textStart = matchFrom(pattern, html, rest) ? pattern.lastIndex : -1;
      continue;
    }
    at = textStart = readStartTag(html, rest, offset, { name, offset: offset + textEnd, attributes: [] }, handler);
    const rawTextEnd = RAW_TEXT_ENDS.get(name);
    if (rawTextEnd && at >= 0) at = matchFrom(rawTextEnd, html, at)?.index ?? html.length;
  }
}

function matchFrom(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** Reads the attributes that follow a tag's name at `from`. Returns the end of the tag, or -1 if it has none. */
function readStartTag(html: string, from: number, offset: number, element: Element, handler: ElementHandler): number {
  for (let found = matchFrom(ATTRIBUTE, html, from); found; found = ATTRIBUTE.exec(html)) {
    const end = ATTRIBUTE.lastIndex;
    if (found[1] === undefined) {
      handler.open(element);
      if (found[0].includes("/")) handler.close(element.name);
      return end;
    }
    const quoted = found[2] ?? found[3];
    const raw = quoted ?? found[4] ?? "";
    const start = offset + end - raw.length - (quoted === undefined ? 0 : 1);
    element.attributes.push({ name: found[1].toLowerCase(), raw, start });
  }
  return -1;
}

/** A carriage return alone ends a line too. This puts a line feed in its place, which keeps all offsets. */
export const withLineFeeds = (text: string): string => (text.includes("\r") ? text.replace(/\r(?!\n)/g, "\n") : text);

/** HTML in a quote or a list has lost the markers before its lines. Spaces in their place restore the offsets. */
function alignLines(value: string, written: string): string {
  const lines = withLineFeeds(written).split("\n");
  const aligned = withLineFeeds(value)
    .split("\n")
    .map((line, at) => line.trimStart().padStart(lines[at]?.length ?? 0));
  return aligned.join("\n");
}

/** Returns a JSX element with its attributes, which are found by a search in their order. A computed value is left out. */
export function jsxElement(source: string, nodes: MarkdownNodes, id: number): Element {
  const node = nodes.jsx(id);
  const [offset, end] = nodes.range(id);
  const text = source.slice(offset, end);
  const attributes: Attribute[] = [];
  const assignment = /\s*=\s*(?:"([^"]*)"|'([^']*)'|\{\s*(["'`])([^"'`\\$]*)\3\s*\})/dy;
  let at = (node.name?.length ?? 0) + 1;
  const skip = (part: string): void => {
    const found = text.indexOf(part, at);
    if (found >= 0) at = found + part.length;
  };
  for (const attribute of node.attributes) {
    const name = attribute.type === "mdxJsxAttribute" ? attribute.name : "";
    skip(name);
    assignment.lastIndex = at;
    const indices = assignment.exec(text)?.indices;
    const range = indices?.[1] ?? indices?.[2] ?? indices?.[4];
    if (range) {
      at = assignment.lastIndex;
      attributes.push({ name: name.toLowerCase(), raw: text.slice(...range), start: offset + range[0] });
    } else if (attribute.value) {
      // The tree has an expression without its indentation.
      const code = typeof attribute.value === "string" ? attribute.value : attribute.value.value;
      for (const line of code.split("\n")) skip(line.trim());
    } else attributes.push({ name: name.toLowerCase(), raw: "", start: offset + at });
  }
  return { name: node.name?.toLowerCase() ?? "", offset, attributes, isJsx: true };
}
