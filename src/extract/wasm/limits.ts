// What one page may cost. docs/links.md explains each limit.

const KB: usize = 1024;
const MB: usize = 1024 * KB;

/** The most that is scanned in one call. */
export const WINDOW_BYTES: usize = 512 * KB;
export const MAX_LINKS: u32 = 1_000_000;
export const MAX_PLACES: usize = 1_000_000;
export const MAX_WRITTEN_BYTES: usize = 32 * MB;
export const MAX_RESOLVED_BYTES: usize = 64 * MB;
export const MAX_ANCHOR_BYTES: usize = 16 * MB;
export const MAX_VALUE_BYTES: usize = MB;
export const MAX_URL_BYTES: usize = 64 * KB;
export const MAX_DATA_URL_BYTES: usize = KB;
export const MAX_TITLE_BYTES: usize = 16 * KB;
/** A URL longer than this is never requested. */
export const TRAP_BYTES: usize = 4096;
/** Of the elements inside `<svg>` and `<math>`. An end tag may have to look at them all. */
export const MAX_DEPTH: u32 = 128;
