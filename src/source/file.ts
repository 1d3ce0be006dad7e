import { readFileSync, statSync } from "node:fs";
import { unescape as percentDecoded } from "node:querystring";
import { decodeText } from "../extract/character-references.js";
import type { SourcePosition } from "../findings/types.js";
import { relativePath } from "../util/paths.js";
import { squeezed } from "../util/text.js";
import { frontMatterOf, type Language, scan } from "./scan/index.js";
import { fromBytes, type Span } from "./scan/types.js";

/** A link's target in a source file. The links that share a reference definition share one. */
export interface Target {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** A place that may have written a link. */
export interface Mention extends Pick<Span, "linkStart" | "syntax" | "doubtful" | "partial" | "unit"> {
  readonly target: Target;
  /** The target without any escapes. */
  readonly value: string;
  /** The link's text in the form of `comparableText`, or "" if it is unknown. */
  readonly text: string;
}

type Scanner = typeof scan;

const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** Git also calls a file binary if it has a zero byte among this many. */
const SNIFFED_BYTES = 8000;
/** A finding's text is cut off when it is long. */
const COMPARED_TEXT_LENGTH = 30;

const LANGUAGES: readonly [RegExp, Language][] = [
  [/\.(mdx?|markdown|mdown|mkdn?|[qr]md)$/i, "markdown"],
  [/\.re?st$/i, "rest"],
  [/\.(adoc|asciidoc|org|textile|txt)$/i, "prose"],
  [/\.(x?html|htm)$/i, "html"],
];

export const comparableText = (text: string): string => squeezed(text).slice(0, COMPARED_TEXT_LENGTH);
export const comparableHref = (href: string): string => percentDecoded(decodeText(href.trim(), true));

/** Removes the escapes of Markdown, JSON and HTML, but not those of URLs. */
export const unescaped = (written: string): string => decodeText(written.replace(/\\([!-/:-@[-`{-~])/g, "$1"), true);

export const writtenAt = ({ file, start, end }: Target): string => fromBytes(file.bytes.slice(start, end));

/** The text that markup shows, or "" if a template or an image has a part in it. */
export const shownText = (markup: string): string =>
  /\{|!\[|<[%?]|<img/.test(markup) ? "" : decodeText(markup.replace(/<[^<>]*>/g, ""), false);

/** A text file that may have written links. */
export class SourceFile {
  /** The real path. */
  readonly path: string;
  /** The contents, with one character for each byte. */
  readonly bytes: string;
  readonly language: Language;
  /** The path from the working directory. */
  readonly name: string;
  readonly #scan: Scanner;
  #mentions: Mention[] | undefined;
  #positions: Map<number, { line: number; column: number }> | undefined;

  constructor(path: string, bytes: string, scanner: Scanner) {
    this.#scan = scanner;
    this.path = path;
    this.name = relativePath(".", path);
    this.bytes = bytes;
    this.language = LANGUAGES.find(([pattern]) => pattern.test(path))?.[1] ?? "other";
  }

  /** Returns undefined for a file that is binary, too large or unreadable. */
  static read(path: string, scanner: Scanner = scan): SourceFile | undefined {
    try {
      if (statSync(path).size > MAX_FILE_BYTES) return undefined;
      const contents = readFileSync(path);
      return contents.subarray(0, SNIFFED_BYTES).includes(0)
        ? undefined
        : new SourceFile(path, contents.toString("latin1"), scanner);
    } catch {
      return undefined;
    }
  }

  /** Whether it is written in a language for documents, as opposed to being a template, a script or a config file. */
  get isProse(): boolean {
    return this.language !== "html" && this.language !== "other";
  }

  /** Returns a top-level value of the front matter. */
  setting(key: string): string | undefined {
    const value = new RegExp(`^(?:${key})[ \\t]*[:=](.*)`, "m").exec(frontMatterOf(this.bytes))?.[1];
    return (
      value &&
      fromBytes(value)
        .trim()
        .replace(/^(["'])(.*)\1$/, "$2")
    );
  }

  get mentions(): readonly Mention[] {
    const targets = new Map<number, Target>();
    this.#mentions ??= this.#scan(this.bytes, this.language).map(({ start, end, label = "", ...rest }) => {
      const target = targets.get(start) ?? { file: this, start, end };
      targets.set(start, target);
      const value = percentDecoded(unescaped(writtenAt(target).trim()));
      return { ...rest, target, value, text: comparableText(shownText(fromBytes(label))) };
    });
    return this.#mentions;
  }

  /** Returns the position of a mention's target or of its start. */
  positionOf(offset: number): SourcePosition {
    this.#positions ??= this.#findPositions();
    return { file: this.name, line: 0, column: 0, ...this.#positions.get(offset) };
  }

  /** One pass finds them all, because a minified file has all its links on one line. */
  #findPositions(): Map<number, { line: number; column: number }> {
    const offsets = this.mentions.flatMap((mention) => [mention.target.start, mention.linkStart]).sort((a, b) => a - b);
    const positions = new Map<number, { line: number; column: number }>();
    let [from, line, column] = [this.bytes.startsWith("\xef\xbb\xbf") ? 3 : 0, 1, 1];
    for (const offset of offsets) {
      const lines = this.bytes.slice(from, offset).split(/\r\n?|\n/);
      line += lines.length - 1;
      column = (lines.length > 1 ? 1 : column) + [...fromBytes(lines[lines.length - 1])].length;
      positions.set(offset, { line, column });
      from = Math.max(from, offset);
    }
    return positions;
  }
}
