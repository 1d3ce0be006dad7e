// The scanner leaves these jobs to JavaScript, because they are rare or need a library. ../parsers/scanner.ts
// implements them. A function returns text by writing it to the `reply` buffer.

export enum Metadata {
  Base = 0,
  Canonical = 1,
  Robots = 2,
  Charset = 3,
  ContentType = 4,
  Description = 5,
  Lang = 6,
  /** The language of the `Alternate` that is reported next. */
  Hreflang = 7,
  Alternate = 8,
  Googlebot = 9,
  /** The name of the Open Graph property whose `PropertyValue` is reported next. */
  Property = 10,
  PropertyValue = 11,
  SecurityPolicy = 12,
  Title = 13,
  JsonLd = 14,
}

export enum Refresh {
  /** The refresh names no URL. */
  None = 0,
  Delayed = 1,
  Immediate = 2,
}

/** Reports a value that describes the page as a whole. */
export declare function report(metadata: Metadata, start: usize, end: usize): void;
/** Like `report`, for a value as it is written, which is no evidence of the page's encoding. */
export declare function reportRaw(metadata: Metadata, start: usize, end: usize): void;
/** Replies with an attribute value as valid UTF-8, its character references decoded. */
export declare function decode(start: usize, end: usize): void;
/** Like `decode`, for text that is no evidence of the page's encoding. */
export declare function decodeRun(start: usize, end: usize, inAttribute: bool): void;
/** Replies with the URL in the `content` of a refresh. */
export declare function refresh(start: usize, end: usize): Refresh;
/** Scans a `srcdoc` as it is written, and calls `addFrameLink` for each link. Returns false if a limit left some out. */
export declare function readFrame(start: usize, end: usize): bool;
/** Replies with the normalized URL of a link, and returns the link's kind. */
export declare function resolve(start: usize, end: usize): u32;
