// The HTML and JSX elements inside Markdown, with the source ranges of their attributes.
import { ignore } from "../../../util/errors.js";
import { lazyRequire } from "../../../util/lazy-require.js";
import { decodeText } from "../../character-references.js";
import type { MarkdownNodes } from "./nodes.js";

const htmlparser = lazyRequire<typeof import("htmlparser2")>("htmlparser2");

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
  open(element: Element): void;
  close(name: string): void;
  text(text: string): void;
}

/** Reads a piece of HTML. `written` is its source, which starts at `offset`. */
export function readHtml(value: string, written: string, offset: number, handler: ElementHandler): void {
  const html = value.length === written.length ? value : alignLines(value, written);
  let element: Element;
  let name = "";
  let [from, to] = [0, 0];
  const tokenizer = new (htmlparser().Tokenizer)(
    { decodeEntities: false },
    {
      onopentagname(start, end) {
        element = { name: html.slice(start, end).toLowerCase(), offset: offset + start - 1, attributes: [] };
      },
      onattribname(start, end) {
        name = html.slice(start, end).toLowerCase();
        from = to = end;
      },
      onattribdata(start, end) {
        [from, to] = [start, end];
      },
      onattribend: () => element.attributes.push({ name, raw: html.slice(from, to), start: offset + from }),
      onopentagend: () => handler.open(element),
      onselfclosingtag() {
        handler.open(element);
        handler.close(element.name);
      },
      onclosetag: (start, end) => handler.close(html.slice(start, end).toLowerCase()),
      ontext: (start, end) => handler.text(decodeText(html.slice(start, end), false)),
      onattribentity: ignore,
      ontextentity: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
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
