import { lazyRequire } from "../../../util/lazy-require.js";
import { truncate } from "../../../util/text.js";
import { decodeText } from "../../character-references.js";
import { destinationOf, type LinkType } from "./destinations.js";
import { type Attribute, type Element, type ElementHandler, jsxElement, readHtml } from "./elements.js";
import { IgnoredElement, IgnoredLines } from "./ignored.js";
import type { MarkdownNodes, NodeType, NodeVisitor, Range } from "./nodes.js";
import { referenceTo, undefinedReferences } from "./references.js";
import { MASKED_BRACE, maskFormulas, maskTemplateTags, parseTree, TEMPLATE_TAG } from "./tree.js";

const slugger = lazyRequire<typeof import("github-slugger")>("github-slugger");

const MAX_TEXT_LENGTH = 200;
/** So many references at the start of entries, in a file that defines none, are tags. */
const MIN_TAGS = 10;
const HTML_HEADING = /^h[1-6]$/;
/** Matches `{#id}`, `{: #id }` and `{ #id .class }` at the end of a heading. */
const HEADING_ID = /\{:? ?#([^\s{}]+)(?: [^{}]*)?\}$/;
/** MDX can only have that id in a comment. */
const COMMENT_ID = /^\s*\/\*\s*#(\S+?)(?:\s[^*]*)?\*\/\s*$/;
const SRCSET_CANDIDATE = /([^\s,](?:\S*[^\s,])?)(?:\s[^,]*)?/g;

/** One link in a Markdown text. Offsets count UTF-16 units, as `slice` does. */
export interface MarkdownLink {
  /** The offset of the link, the element or, for a reference link, the definition. */
  readonly offset: number;
  /** The range of the target as it is written. */
  readonly start: number;
  readonly end: number;
  /** The target with its escapes and character references decoded. */
  readonly url: string;
  /** The target is shown in the page, as an image is. */
  readonly embedded: boolean;
  /** The name of its element, in lower case. A link in Markdown's own syntax has none. */
  readonly tag?: string;
  /** Only a build can judge it. Unless a generator's rules have decided that, it is so if it has a template tag. */
  readonly isUnchecked?: boolean;
  /** It is one of many pairs of brackets that start the entries of a list, and no link unless a site defines it. */
  isTag?: boolean;
  text: string;
}

export interface Heading {
  readonly offset: number;
  /** It is 0 for an HTML element. */
  readonly depth: number;
  readonly source: string;
  text: string;
  /** The text after smart punctuation has made dashes of the hyphens outside its code. */
  typeset: string;
  /** A comment in it gives its id. */
  hasId?: true;
}

export interface MarkdownScan {
  /** In source order. A definition is listed once if any link refers to it. */
  readonly links: MarkdownLink[];
  /** The anchors on GitHub, and those on the site of a generator that publishes the file. */
  readonly anchors: string[];
  readonly published?: string[];
  readonly headings: readonly Heading[];
  /** The ids that elements and comments give. */
  readonly ids: readonly string[];
  /** Each as `referenceTo` gives it. */
  readonly definitions: ReadonlySet<string>;
  /** The ranges of code and of front matter, in order. */
  readonly code: readonly Range[];
  readonly ignoredLines: IgnoredLines;
  readonly title: string | undefined;
  readonly mdxError: string | undefined;
}

/** Finds the links, the anchors and the title of a Markdown or MDX text. `isPartial` also lists the unused definitions. */
export function scanMarkdown(text: string, isMdx: boolean, isPartial = false): MarkdownScan {
  return scan(text, isMdx, isPartial, true);
}

/** Like `scanMarkdown`, for a file that is only a link's target. The result has no links and no ranges of code. */
export function scanAnchors(text: string, isMdx: boolean): MarkdownScan {
  return scan(text, isMdx, false, false);
}

function scan(text: string, isMdx: boolean, isPartial: boolean, readsLinks: boolean): MarkdownScan {
  const source = maskFormulas(maskTemplateTags(text));
  const { nodes, mdxError } = parseTree(source, isMdx);
  const scanner = new TreeScanner(source, nodes, readsLinks);
  nodes.traverse(scanner);
  return scanner.finish(isPartial, mdxError);
}

const ODD_SPACE = /\s\s+|[^\S ]/g;
const excerptOf = (text: string): string => truncate(text.replace(ODD_SPACE, " ").trim(), MAX_TEXT_LENGTH);

type Label = { text: string };

class TreeScanner implements ElementHandler, NodeVisitor {
  readonly #source: string;
  readonly #nodes: MarkdownNodes;
  readonly #readsLinks: boolean;
  /** Without `][`, no text is an undefined reference, so only that of links and headings is read. */
  readonly #mayRefer: boolean;
  readonly #links: MarkdownLink[] = [];
  readonly #entryStarts: MarkdownLink[] = [];
  readonly #anchors = new Set<string>();
  readonly #slugs = new (slugger().default)();
  readonly #definitions = new Map<string, number>();
  /** The first reference to each definition. */
  readonly #references = new Map<string, Label & { embedded: boolean }>();
  #title: string | undefined;
  /** The link and the heading that the current text belongs to. */
  #link: { label: Label; tag?: string } | undefined;
  #heading: Heading | undefined;
  readonly #headings: Heading[] = [];
  readonly #ids: string[] = [];
  readonly #code: Range[] = [];
  readonly #ignored = new IgnoredElement();
  readonly #ignoredLines: IgnoredLines;

  constructor(source: string, nodes: MarkdownNodes, readsLinks: boolean) {
    this.#readsLinks = readsLinks;
    this.#source = source;
    this.#nodes = nodes;
    this.#mayRefer = readsLinks && source.includes("][");
    this.#ignoredLines = new IgnoredLines(readsLinks ? source : "");
  }

  get readsText(): boolean {
    return this.#link !== undefined || this.#heading !== undefined;
  }

  enter(node: number, type: NodeType): boolean {
    const nodes = this.#nodes;
    switch (type) {
      case "text":
        if (this.readsText) this.text(nodes.text(node));
        if (this.#mayRefer && !this.#link && nodes.text(node).includes("][")) this.#addUndefinedReferences(node);
        return false;
      case "prose":
        // Only an element can put an anchor into a paragraph or a table.
        return this.#readsLinks || this.readsText || this.#source.slice(...nodes.range(node)).includes("<");
      case "inlineCode":
        if (this.readsText) this.text(nodes.value(node), true);
        this.#addCode(node);
        return false;
      case "link":
        if (this.#readsLinks) this.#link = { tag: undefined, label: this.#add(node, type, "") };
        return true;
      case "heading": {
        const range = nodes.range(node);
        const source = this.#source.slice(range[0], range[1]);
        this.#heading = { offset: range[0], depth: nodes.headingDepth(node), source, text: "", typeset: "" };
        return true;
      }
      case "code":
        this.#addCode(node);
        return false;
      case "html": {
        const range = nodes.range(node);
        readHtml(nodes.value(node), this.#source.slice(range[0], range[1]), range[0], this);
        return false;
      }
      case "break":
        this.#addLinkText(" ");
        return false;
      case "image":
        if (this.#readsLinks) this.#add(node, type, this.#alt(nodes.alt(node, type)));
        return false;
      case "linkReference":
        if (this.#readsLinks)
          this.#link = { tag: undefined, label: this.#refer(nodes.value(node), "", false, nodes.range(node)[0]) };
        return true;
      case "imageReference":
        if (this.#readsLinks)
          this.#refer(nodes.value(node), this.#alt(nodes.alt(node, type)), true, nodes.range(node)[0]);
        return false;
      case "definition": {
        const identifier = nodes.definitionIdentifier(node);
        if (!this.#definitions.has(identifier)) this.#definitions.set(identifier, node);
        return false;
      }
      case "footnoteDefinition":
        this.#anchors.add(`fn-${nodes.value(node)}`).add(`fnref-${nodes.value(node)}`);
        return true;
      case "jsxElement":
        this.open(jsxElement(this.#source, nodes, node));
        return true;
      case "expression":
        if (!this.#heading || !COMMENT_ID.test(nodes.expression(node))) return false;
        this.#heading.hasId = true;
        this.#addId(nodes.expression(node).replace(COMMENT_ID, "$1"));
        return false;
      case "frontMatter":
        this.#addCode(node);
        this.#title = /^title *[:=] *["']?([^>|\s].*)/m.exec(nodes.value(node))?.[1].trimEnd().replace(/["']$/, "");
        return false;
    }
  }

  leave(node: number, type: NodeType): void {
    if (type === "link" || type === "linkReference") this.#link = undefined;
    else if (type === "heading") this.#endHeading();
    else if (type === "jsxElement") this.close(this.#nodes.jsx(node).name?.toLowerCase() ?? "");
  }

  open(element: Element): void {
    const { name: tag, offset, attributes } = element;
    const isIgnored = this.#ignored.open(element);
    if (tag === "br") this.#addLinkText(" ");
    if (HTML_HEADING.test(tag)) this.#heading = { offset, depth: 0, source: "", text: "", typeset: "" };
    const alt = this.#alt(decodeText(attributes.find(({ name }) => name === "alt")?.raw ?? "", true));
    const add = ({ raw, start }: Omit<Attribute, "name">, embedded: boolean): Label => {
      const link = { offset, start, end: start + raw.length, url: decodeText(raw, true), embedded, tag, text: alt };
      // A brace starts a JSX expression, in a file that was not parsed as MDX.
      const isCode = raw[0] === "{" && !TEMPLATE_TAG.test(raw);
      // A fragment beside a handler only makes the element a button.
      const isButton = raw[0] === "#" && attributes.some(({ name }) => /^(on|@)click/.test(name));
      if (!isCode && !isButton && !isIgnored) this.#links.push(link);
      return link;
    };
    for (const attribute of attributes) {
      const { name, raw, start } = attribute;
      if (name === "id" || name === "name") this.#addId(decodeText(raw, true));
      else if (!this.#readsLinks) continue;
      else if (name === "href" || (name === "to" && tag === "link")) this.#link = { tag, label: add(attribute, false) };
      else if (name === "src" || name === "poster") add(attribute, true);
      else if (name === "srcset") {
        for (const found of raw.matchAll(SRCSET_CANDIDATE)) add({ raw: found[1], start: start + found.index }, true);
      }
    }
  }

  close(tag: string): void {
    this.#ignored.close(tag);
    if (HTML_HEADING.test(tag)) this.#endHeading();
    else if (tag === this.#link?.tag) this.#link = undefined;
  }

  text(text: string, isCode = false): void {
    if (this.#heading) {
      this.#heading.text += text;
      this.#heading.typeset += isCode ? text : text.replace(/---?/g, "\u2013");
    }
    this.#addLinkText(text);
  }

  finish(isPartial: boolean, mdxError: string | undefined): MarkdownScan {
    for (const identifier of isPartial ? this.#definitions.keys() : [])
      if (!this.#references.has(identifier)) this.#refer(identifier, "", false);
    for (const [identifier, { text, embedded }] of this.#references) {
      const definition = this.#definitions.get(identifier);
      if (definition) this.#links.push(this.#linkOf(definition, "definition", text, embedded));
    }
    for (const link of this.#links) link.text = excerptOf(link.text);
    if (this.#entryStarts.length >= MIN_TAGS && this.#definitions.size === 0)
      for (const link of this.#entryStarts) link.isTag = true;
    const ignoredLines = this.#ignoredLines;
    const links = this.#links.filter(({ offset }) => !ignoredLines.has(offset)).sort((a, b) => a.offset - b.offset);
    const [headings, ids, code] = [this.#headings, this.#ids, this.#code];
    const definitions = new Set(Array.from(this.#definitions.keys(), referenceTo));
    return {
      links,
      anchors: [...this.#anchors],
      title: this.#title,
      headings,
      ids,
      code,
      definitions,
      ignoredLines,
      mdxError,
    };
  }

  #addCode(node: number): void {
    if (!this.#readsLinks) return;
    const range = this.#nodes.range(node);
    this.#code.push(range);
    this.#ignoredLines.addCode(range[0], range[1]);
  }

  #addUndefinedReferences(node: number): void {
    if (this.#ignored.isOpen) return;
    for (const { startsEntry, ...reference } of undefinedReferences(this.#source, ...this.#nodes.range(node))) {
      const link = { ...reference, offset: reference.start, embedded: false };
      this.#links.push(link);
      if (startsEntry) this.#entryStarts.push(link);
    }
  }

  #linkOf(node: number, type: LinkType, text: string, embedded: boolean): MarkdownLink {
    const whole = this.#nodes.range(node);
    const range = destinationOf(this.#source, this.#nodes, node, type, whole[0], whole[1]);
    return { offset: whole[0], start: range[0], end: range[1], url: this.#nodes.value(node), embedded, text };
  }

  #add(node: number, type: LinkType, text: string): MarkdownLink {
    const link = this.#linkOf(node, type, text, type === "image");
    if (!this.#ignored.isOpen) this.#links.push(link);
    return link;
  }

  #refer(identifier: string, text: string, embedded: boolean, offset = -1): Label {
    const reference = { text, embedded };
    if (this.#ignored.isOpen || this.#ignoredLines.has(offset)) return reference;
    const first = this.#references.get(identifier);
    if (first) first.embedded &&= embedded;
    else this.#references.set(identifier, reference);
    return reference;
  }

  /** An image's text is part of the link around it, but not of a heading's anchor. */
  #alt(alt: string): string {
    this.#addLinkText(alt);
    return alt;
  }

  #addLinkText(text: string): void {
    if (this.#link) this.#link.label.text += text;
  }

  #addId(id: string): void {
    this.#ids.push(id);
    this.#addAnchor(id);
  }

  #addAnchor(name: string | undefined): void {
    if (name) this.#anchors.add(name);
  }

  #endHeading(): void {
    const heading = this.#heading;
    if (!heading) return;
    const text = heading.text.replace(MASKED_BRACE, "{");
    heading.text = text;
    heading.typeset = heading.typeset.replace(MASKED_BRACE, "{");
    this.#headings.push(heading);
    this.#heading = undefined;
    // GitHub shows `{#id}` as text, so it is part of the slug there.
    this.#addAnchor(this.#slugs.slug(text));
    this.#addAnchor(HEADING_ID.exec(text)?.[1]);
    this.#title ??= text.replace(HEADING_ID, "").trim() || undefined;
  }
}
