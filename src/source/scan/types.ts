/**
 * A place in a file that may have written a link. Files are scanned as Latin-1, with one character for each byte. So
 * offsets count bytes, and a rewrite keeps every other byte whatever the file's encoding is.
 */
export interface Span {
  /** The range of the link's target. */
  readonly start: number;
  readonly end: number;
  /** In a checked Markdown file: `start` in UTF-16 units. */
  readonly unit?: number;
  /** Where the link starts. For a reference link that is far from its target, which is in the definition. */
  readonly linkStart: number;
  /** `value` is a string in a config file, a script or a template expression. `text` is any other markup. */
  readonly syntax: "markdown" | "attribute" | "value" | "text";
  /** The link's text as it is written, if the syntax has one. */
  readonly label?: string;
  /** It may write no link: it is indented like code, is an unused definition, or is a value without a telling key. */
  readonly doubtful?: boolean;
  /** A template expression comes first, so this is only the end of the link. */
  readonly partial?: boolean;
}

/** These replace what a scan has dealt with, so that later patterns skip it and offsets stay the same. */
export const HIDDEN = "\0";
export const EXPRESSION = "\x01";

export const hide = (text: string): string => text.replace(/[^\r\n]+/g, (line) => HIDDEN.repeat(line.length));

export const fromBytes = (bytes: string): string => Buffer.from(bytes, "latin1").toString();
export const toBytes = (text: string): string => Buffer.from(text).toString("latin1");
