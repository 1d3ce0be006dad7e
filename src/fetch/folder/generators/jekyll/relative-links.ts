// The plugin jekyll-relative-links finds links with a regular expression, which misses some that Markdown has.

/** No more of a link's line is read before or after its target. */
const WINDOW = 1000;

/**
 * Whether the plugin sees the link whose target starts at an offset. No version sees one whose text wraps, or that has
 * other spaces or brackets before its target. Version 0.6, which GitHub Pages runs, also misses one around an image, one
 * with an escape, and one with a title but no fragment.
 */
export function isSeen(text: string, start: number, isOldVersion: boolean): boolean {
  const before = text.slice(Math.max(0, start - WINDOW), start);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (!/\](\(|: )$/.test(line)) return false;
  if (isOldVersion && /^[^#)\n]*?(%[\dA-F]{2}|[ \t]["'])/i.test(text.slice(start, start + WINDOW))) return false;
  if (!line.endsWith("](") || line.length === WINDOW) return true;
  const label = line.slice(0, -2);
  return label.includes("[", isOldVersion ? label.lastIndexOf("](") : 0);
}
