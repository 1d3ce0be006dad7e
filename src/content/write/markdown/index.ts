import { Anchors, isUnclosed } from "../../anchors.js";
import { isItem, itemNumbers } from "../../list-numbers.js";
import { headingLevel, Trait } from "../../tags.js";
import { type Element, find, isElement, isImage, isShown, type Node, textOf } from "../../tree.js";
import type { LinkMapper, Outlined, WrittenHeading } from "../../types.js";
import { type Grid, tableGrid } from "../grid.js";
import { BlockWriter, type Container } from "./blocks.js";
import { escapeTex, fenceFor } from "./escape.js";
import { type InlineContext, InlineWriter, PLAIN, Style } from "./inline.js";
import { Targets } from "./targets.js";

const QUOTE = { marker: "> ", indent: "> ", tight: false };
const RECORD = { marker: "- ", indent: "  ", tight: false };
/** The name of a column is repeated in each record, so a longer one is written only once. */
const MAX_COLUMN_NAME_LENGTH = 200;

/** Emphasis does not nest, and a deletion is the one that changes what the text says. */
const emphasized = (style: Style, emphasis: Style["emphasis"]): Style =>
  emphasis === "~~" || (style.emphasis === "" && !style.code) ? new Style(style.code, emphasis, style.link) : style;

function taskMarker(item: Element): string {
  const task = item.attribute("task");
  return task === undefined ? "" : task === "done" ? "[x] " : "[ ] ";
}

/** Walks a tree, and passes its text to the inline writer and its blocks to the block writer. */
class Converter {
  readonly #blocks = new BlockWriter();
  readonly #headings: WrittenHeading[] = [];
  readonly #anchors = new Anchors();
  /** The ids of the last heading. */
  #ids: string[] | undefined = undefined;
  readonly #inline = new InlineWriter();
  readonly #targets: Targets;
  /** Inside a heading or a cell, which must stay on one line, a block only adds a space. */
  #singleLine = false;
  /** The definition of a footnote cannot be part of such a line, so it follows the table or the heading. */
  readonly #heldNotes = new Set<Element>();

  constructor(targets: Targets) {
    this.#targets = targets;
  }

  convert(root: Element): Outlined {
    this.#paragraphs(root, PLAIN);
    this.#anchors.settle(this.#ids);
    return { markdown: this.#blocks.toString(), headings: this.#headings };
  }

  #paragraphs(element: Element, style: Style): void {
    this.#children(element, style);
    this.#endParagraph();
  }

  #within(container: Container, element: Element, style: Style): void {
    this.#blocks.within(container, () => this.#paragraphs(element, style));
  }

  #write(block: string): void {
    this.#anchors.settle(this.#ids);
    this.#blocks.write(block);
  }

  #children({ children }: Element, style: Style): void {
    for (let index = 0; index < children.length; index++) this.#node(children[index], style);
  }

  #node(node: Node, style: Style): void {
    if (typeof node === "string") this.#inline.text(node, style);
    else this.#element(node, style);
  }

  #element(node: Element, style: Style): void {
    if (node.isBlock && !this.#singleLine) this.#endParagraph();
    if (node.attributes.length > 0 || node.is(Trait.heading)) this.#anchors.pass(node);
    if (!node.isBlock) this.#inlineElement(node, style);
    else if (!this.#singleLine) this.#block(node, style);
    else if (node.name === "#note") this.#heldNotes.add(node);
    else if (node.name === "ul" || node.name === "ol") this.#listInLine(node, style);
    else {
      this.#inline.lineBreak();
      this.#children(node, node.name === "pre" ? new Style(true, style.emphasis, style.link) : style);
      this.#inline.lineBreak();
    }
  }

  #inlineElement(element: Element, style: Style): void {
    if (element.name === "br") this.#inline.lineBreak();
    else if (element.name === "img") this.#image(element, style);
    else if (element.name === "#noteref") this.#inline.markup(`[^${element.attribute("label")}]`, "", PLAIN);
    else if (element.name === "#formula") this.#formula(element, style);
    else this.#children(element, this.#styleOf(element, style));
  }

  #formula(formula: Element, { link }: Style): void {
    const tex = escapeTex(textOf(formula), this.#singleLine);
    if (tex === "") return;
    if (this.#singleLine || !formula.attribute("display"))
      this.#inline.markup(`$${tex}$`, tex, new Style(false, "", link));
    else {
      this.#endParagraph();
      this.#write(`$$${tex}$$`);
    }
  }

  #styleOf(element: Element, style: Style): Style {
    switch (element.name) {
      case "a":
        return new Style(style.code, style.emphasis, this.#targets.link(element) ?? style.link);
      case "code":
      case "kbd":
      case "samp":
      case "tt":
        return new Style(true, style.emphasis, style.link);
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
    const alt = image.attribute("alt") ?? image.attribute("title") ?? "";
    const target = this.#targets.image(image);
    if (target === undefined) this.#inline.text(alt, style);
    else this.#inline.image(alt, target, style);
  }

  #block(element: Element, style: Style): void {
    const { name } = element;
    if (element.is(Trait.heading)) this.#heading(element, style);
    else if (name === "pre") {
      this.#codeBlock(element);
      for (const figure of element.children) if (isElement(figure) && isImage(figure)) this.#image(figure, style);
      this.#endParagraph();
    } else if (name === "ul" || name === "ol" || name === "menu" || name === "dir") this.#list(element, style);
    else if (name === "table") this.#table(element, style);
    else if (name === "blockquote") this.#within(QUOTE, element, style);
    else if (name === "hr") this.#write("***");
    else if (name === "dt" || name === "summary") this.#paragraphs(element, emphasized(style, "**"));
    else if (name === "#note") this.#note(element, style);
    else this.#paragraphs(element, style);
    if (this.#heldNotes.size > 0) this.#writeHeldNotes(style);
  }

  #writeHeldNotes(style: Style): void {
    const notes = [...this.#heldNotes];
    this.#heldNotes.clear();
    for (const note of notes) this.#note(note, style);
  }

  #note(note: Element, style: Style): void {
    const marker = `[^${note.attribute("label")}]: `;
    this.#within({ marker, indent: "    ", tight: false }, note, style);
  }

  #endParagraph(): void {
    if (this.#inline.isEmpty) return;
    const paragraph = this.#inline.take("paragraph");
    if (paragraph !== "") this.#write(paragraph);
  }

  #collectLine(element: Element, style: Style): void {
    this.#singleLine = true;
    this.#children(element, style);
    this.#singleLine = false;
  }

  #line(element: Element | undefined, style: Style, context: InlineContext): string {
    if (!element) return "";
    this.#anchors.pass(element);
    this.#collectLine(element, style);
    return this.#inline.take(context);
  }

  #heading(heading: Element, style: Style): void {
    if (isUnclosed(heading)) {
      this.#paragraphs(heading, style);
      return;
    }
    this.#collectLine(heading, style);
    const title = this.#inline.plainText();
    const text = this.#inline.take("heading");
    if (text === "") return;
    const level = headingLevel(heading.name);
    this.#ids = [];
    this.#headings.push({ title, ids: this.#ids });
    // A parser would drop number signs at the end of the line.
    this.#write(`${"#".repeat(level)} ${text.endsWith("#") ? `${text.slice(0, -1)}\\#` : text}`);
  }

  #codeBlock(pre: Element): void {
    for (const anchor of pre.children) if (isElement(anchor)) this.#anchors.pass(anchor);
    const code = textOf(pre);
    if (code.trim() === "") return;
    const [language, title] = [pre.attribute("language") ?? "", pre.attribute("title") ?? ""];
    let info =
      pre.attribute("diff") === undefined || language === "diff"
        ? language
        : `diff${language && ` lang="${language}"`}`;
    if (/["`\\&\p{Cc}]/u.test(title)) {
      this.#inline.text(title, emphasized(PLAIN, "**"));
      this.#endParagraph();
    } else if (title !== "") info = `${info || "text"} title="${title}"`;
    const fence = fenceFor(code, 3);
    this.#write(`${fence}${info}\n${code}\n${fence}`);
  }

  #list(list: Element, style: Style): void {
    const numbers = list.name === "ol" ? itemNumbers(list) : undefined;
    // Only a list that starts at 1 can interrupt a paragraph.
    let tight = this.#blocks.inListItem && (numbers?.values().next().value ?? 1) === 1;
    this.#blocks.list(numbers ? ".)" : "-*", (sign) => {
      for (const child of list.children) {
        const before = this.#blocks.count;
        if (isItem(child)) {
          this.#endParagraph();
          this.#anchors.pass(child);
          const marker = numbers ? `${numbers.get(child) ?? 0}${sign} ` : `${sign} `;
          const indent = marker.length === 2 ? "  " : " ".repeat(marker.length);
          this.#within({ marker: marker + taskMarker(child), indent, tight }, child, style);
          tight ||= this.#blocks.count > before;
        } else {
          this.#node(child, style);
          if (this.#blocks.count > before || !this.#inline.isEmpty) tight = false;
        }
      }
    });
    this.#endParagraph();
  }

  /** Only their marks tell where one item ends and the next begins. */
  #listInLine(list: Element, style: Style): void {
    const numbers = itemNumbers(list);
    for (const child of list.children) {
      if (isItem(child) && child.size > 0 && (numbers.size > 1 || list.name === "ol")) {
        this.#inline.lineBreak();
        this.#inline.text(list.name === "ol" ? `${numbers.get(child)}. ` : "• ", style);
      }
      this.#node(child, style);
    }
  }

  #table(table: Element, style: Style): void {
    const grid = tableGrid(table);
    for (const caption of grid?.captions ?? []) this.#paragraphs(caption, style);
    if (!grid) this.#paragraphs(table, style);
    else if (grid.hasBlocks) this.#records(grid, style);
    else this.#grid(grid, style);
  }

  #grid({ rows }: Grid, style: Style): void {
    // Only the header needs every column.
    const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
    let table = "";
    let hasText = false;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      const parent = row.findLast(Boolean)?.parent;
      if (parent) this.#anchors.pass(parent);
      let line = "|";
      let isEmpty = true;
      for (const cell of row) {
        const text = this.#line(cell, style, "cell");
        isEmpty &&= text.length === 0;
        line += ` ${text} |`;
      }
      if (index === 0) table = `${line}${"  |".repeat(width - row.length)}\n|${" --- |".repeat(width)}`;
      else if (!isEmpty) table += `\n${line}`;
      hasText ||= !isEmpty;
    }
    if (hasText) this.#write(table);
  }

  /** Writes a table whose cells need blocks as a list with an item for each row, where each value follows its column's name. */
  #records({ rows: [header, ...body] }: Grid, style: Style): void {
    const columns = header.map((cell) => this.#line(cell, emphasized(style, "**"), "heading"));
    for (const name of columns)
      if (name.length > MAX_COLUMN_NAME_LENGTH || (name && body.length === 0)) this.#write(name);
    this.#blocks.list("-*", (sign) => {
      for (const row of body) {
        this.#blocks.within({ ...RECORD, marker: `${sign} ` }, () => {
          for (const [column, cell] of row.entries()) {
            if (!cell || (cell.size === 0 && !find(cell, isImage))) continue;
            const name = columns[column];
            if (name && name.length <= MAX_COLUMN_NAME_LENGTH) this.#inline.markup(`${name}:`, "", PLAIN, " ");
            this.#anchors.pass(cell);
            // The first paragraph goes on the line of the name.
            const only = cell.children.filter(isShown);
            this.#paragraphs(only.length === 1 && isElement(only[0]) && only[0].name === "p" ? only[0] : cell, style);
          }
        });
      }
    });
  }
}

export function toMarkdown(root: Element, base: string, mapLink?: LinkMapper): Outlined {
  return new Converter(new Targets(base, mapLink)).convert(root);
}
