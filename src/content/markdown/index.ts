import { codeLanguage, codeText } from "../code-block.js";
import { headingLevel, PREFORMATTED } from "../tags.js";
import { type Element, find, isElement, type Node } from "../tree.js";
import type { LinkMapper } from "../types.js";
import { BlockWriter } from "./blocks.js";
import { fenceFor } from "./escape.js";
import { type InlineContext, InlineWriter, PLAIN, type Style } from "./inline.js";
import { tableGrid, tableLines } from "./table.js";
import { Targets } from "./targets.js";

const QUOTE = { marker: "> ", indent: "> ", tight: false };

const emphasized = (style: Style, emphasis: Style["emphasis"]): Style =>
  style.emphasis === "" && !style.code ? { code: false, emphasis, link: style.link } : style;

/** Returns the box of an item in a task list, which starts with a checkbox. */
function taskMarker(item: Element): string {
  const first = item.children.find((child) => isElement(child) || child.trim() !== "");
  if (first === undefined || !isElement(first)) return "";
  if (first.name === "p" || first.name === "label") return taskMarker(first);
  if (first.attribute("type") !== "checkbox" || first.attribute("disabled") === undefined) return "";
  return first.attribute("checked") === undefined ? "[ ] " : "[x] ";
}

/** Walks a tree, and passes its text to the inline writer and its blocks to the block writer. */
class Converter {
  readonly blocks = new BlockWriter();
  readonly #inline = new InlineWriter();
  readonly #targets: Targets;
  /** Inside a heading or a cell, which must stay on one line, a block only adds a space. */
  #singleLine = false;

  constructor(targets: Targets) {
    this.#targets = targets;
  }

  paragraphs(element: Element, style: Style): void {
    this.#children(element, style);
    this.#endParagraph();
  }

  #children(element: Element, style: Style): void {
    for (const child of element.children) this.#node(child, style);
  }

  #node(node: Node, style: Style): void {
    if (typeof node === "string") this.#inline.text(node, style);
    else if (!node.isBlock) this.#inlineElement(node, style);
    else if (this.#singleLine) {
      this.#inline.lineBreak();
      this.#children(node, style);
      this.#inline.lineBreak();
    } else {
      this.#endParagraph();
      this.#block(node, style);
    }
  }

  #inlineElement(element: Element, style: Style): void {
    if (element.name === "br") this.#inline.lineBreak();
    else if (element.name === "img") this.#image(element, style);
    else if (element.name === "sup" && element.linkSize === 0 && /^-?\d+$/.test(String(element.children[0]))) {
      // Without the caret, two to the power of 31 would read as 231.
      this.#inline.text("^", style);
      this.#children(element, style);
    } else this.#children(element, this.#styleOf(element, style));
  }

  #styleOf(element: Element, style: Style): Style {
    switch (element.name) {
      case "a":
        return { code: style.code, emphasis: style.emphasis, link: this.#targets.link(element) ?? style.link };
      case "code":
      case "kbd":
      case "samp":
      case "tt":
        return { code: true, emphasis: style.emphasis, link: style.link };
      case "b":
      case "strong":
        return emphasized(style, "**");
      case "em":
      case "i":
      case "var":
        return emphasized(style, "*");
      case "del":
      case "s":
      case "strike":
        return emphasized(style, "~~");
      default:
        return style;
    }
  }

  #image(image: Element, style: Style): void {
    const alt = image.attribute("alt") ?? "";
    const target = this.#targets.image(image);
    if (target === undefined) this.#inline.text(alt, style);
    else this.#inline.image(alt, target, style);
  }

  #block(element: Element, style: Style): void {
    const { name } = element;
    if (headingLevel(name) > 0) this.#heading(element, style);
    else if (PREFORMATTED.has(name)) this.#codeBlock(element);
    else if (name === "ul" || name === "ol" || name === "menu" || name === "dir") this.#list(element, style);
    else if (name === "table") this.#table(element, style);
    else if (name === "blockquote") this.blocks.within(QUOTE, () => this.paragraphs(element, style));
    else if (name === "hr") this.blocks.write("***");
    else this.paragraphs(element, name === "dt" || name === "summary" ? emphasized(style, "**") : style);
  }

  #endParagraph(): void {
    if (this.#inline.isEmpty) return;
    const paragraph = this.#inline.take("paragraph");
    if (paragraph !== "") this.blocks.write(paragraph);
  }

  #line(element: Element, style: Style, context: InlineContext): string {
    this.#singleLine = true;
    this.#children(element, style);
    this.#singleLine = false;
    return this.#inline.take(context);
  }

  #heading(heading: Element, style: Style): void {
    // A heading that was never closed holds the rest of the page.
    if (find(heading, ({ name }) => PREFORMATTED.has(name) || name === "table" || headingLevel(name) > 0)) {
      this.paragraphs(heading, style);
      return;
    }
    const text = this.#line(heading, style, "heading");
    // A parser would drop number signs at the end of the line.
    const escaped = text.endsWith("#") ? `${text.slice(0, -1)}\\#` : text;
    if (text !== "") this.blocks.write(`${"#".repeat(headingLevel(heading.name))} ${escaped}`);
  }

  #codeBlock(pre: Element): void {
    const code = codeText(pre).replaceAll("\r", "\n");
    if (code.trim() === "") return;
    const fence = fenceFor(code, 3);
    this.blocks.write(`${fence}${codeLanguage(pre)}\n${code}\n${fence}`);
  }

  #list(list: Element, style: Style): void {
    const start = Number.parseInt(list.attribute("start") ?? "", 10);
    let number = start >= 0 && start < 1e8 ? start : 1;
    // Only a list that starts at 1 can interrupt a paragraph.
    let tight = this.blocks.inListItem && number === 1;
    for (const child of list.children) {
      const before = this.blocks.count;
      if (isElement(child) && child.name === "li") {
        this.#endParagraph();
        const marker = list.name === "ol" ? `${number}. ` : "- ";
        const indent = " ".repeat(marker.length);
        this.blocks.within({ marker: marker + taskMarker(child), indent, tight }, () => this.paragraphs(child, style));
        if (this.blocks.count === before) continue;
        number++;
        tight = true;
      } else {
        this.#node(child, style);
        if (this.blocks.count > before || !this.#inline.isEmpty) tight = false;
      }
    }
    this.#endParagraph();
  }

  #table(table: Element, style: Style): void {
    const grid = tableGrid(table);
    if (!grid) {
      this.paragraphs(table, style);
      return;
    }
    for (const caption of grid.captions) this.paragraphs(caption, style);
    const rows = grid.rows.map((row) => row.map((cell) => (cell ? this.#line(cell, style, "cell") : "")));
    if (rows.some((row) => row.some(Boolean))) this.blocks.write(tableLines(rows).join("\n"));
  }
}

export function toMarkdown(root: Element, base: string, mapLink?: LinkMapper): string {
  const converter = new Converter(new Targets(base, mapLink));
  converter.paragraphs(root, PLAIN);
  return converter.blocks.toString();
}
