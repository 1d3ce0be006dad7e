import type { DocumentFormat, Unreadable } from "../../core/documents.js";

/** What a converter process is sent. */
export interface Source {
  readonly format: DocumentFormat;
  readonly body: Uint8Array;
  readonly encoding: string | undefined;
}

/** A document that could only be read in part has both `html` and `obstacle`. An empty one has neither. */
export interface Converted {
  readonly html?: string;
  readonly title?: string;
  readonly obstacle?: Unreadable;
}

/** The HTML comes back in gzip. `error` is a fault of the installation, which says nothing about the document. */
export type Reply = Omit<Converted, "html"> & { readonly content?: Uint8Array; readonly error?: string };

/** A stretch of a line between two gaps that are wider than a space. It may be a table's cell, or a line of one. */
export interface Piece {
  readonly x: number;
  readonly y: number;
  right: number;
  readonly size: number;
  text: string;
}

/** One line of a PDF. Lengths are in points, and `y` is the baseline and grows downwards. */
export interface Line {
  readonly page: number;
  readonly x: number;
  readonly y: number;
  right: number;
  /** The font size of most of its text. */
  size: number;
  /** A tab stands for a gap as wide as that between the cells of a table. */
  text: string;
  pieces: readonly Piece[];
  /** The text with all of its spaces, if the whole line is in a fixed-width font. */
  code?: string;
  /** The line is less than a quarter of the page's height from its top or bottom. */
  readonly inMargin: boolean;
  /** The level of a heading. */
  level?: number;
}

/** An entry of a PDF's outline. */
export interface Bookmark {
  readonly title: string;
  readonly level: number;
  readonly page: number;
  readonly y: number;
}
