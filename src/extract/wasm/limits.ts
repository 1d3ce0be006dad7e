// These limits bound the cost of one page. docs/limits.md lists them.

const KB: usize = 1024;
const MB: usize = 1024 * KB;

/** The maximum number of bytes that are scanned in one call. */
export const WINDOW_BYTES: usize = 512 * KB;
export const MAX_LINKS: u32 = 1_000_000;
export const MAX_OCCURRENCES: usize = 1_000_000;
export const MAX_RAW_BYTES: usize = 32 * MB;
export const MAX_RESOLVED_BYTES: usize = 64 * MB;
export const MAX_ANCHOR_BYTES: usize = 16 * MB;
export const MAX_VALUE_BYTES: usize = MB;
export const MAX_URL_BYTES: usize = 64 * KB;
export const MAX_DATA_URL_BYTES: usize = KB;
export const MAX_TITLE_BYTES: usize = 16 * KB;
/** The text of a link is cut after this many characters. */
export const MAX_TEXT_CHARACTERS: u32 = 200;
/** This leaves room for each of those characters to be written as a reference. */
export const MAX_RUN_BYTES: usize = 8 * KB;
export const MAX_NAME_BYTES: usize = 64;
export const MAX_REL_BYTES: usize = 256;
/** A URL longer than this is never requested. */
export const TRAP_BYTES: usize = 4096;
/** The maximum nesting that is tracked. An end tag may have to search all the open elements. */
export const MAX_DEPTH: u32 = 128;
