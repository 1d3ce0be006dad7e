// What the scanner leaves to JavaScript, because it is rare or needs a library. See ../engine.ts.

export enum Fact {
  Base = 0,
  Canonical = 1,
  Robots = 2,
  Charset = 3,
  ContentType = 4,
}

/** Tells of a value that says something of the page as a whole. */
export declare function report(fact: Fact, start: usize, end: usize): void;
/** Replies with an attribute value as valid UTF-8, its character references decoded. */
export declare function decode(start: usize, end: usize): void;
/** Replies with the URL in the `content` of a refresh. False if it holds none. */
export declare function refresh(start: usize, end: usize): bool;
/** Replies with the identity of a link, and returns its kind. */
export declare function resolve(start: usize, end: usize): u32;
