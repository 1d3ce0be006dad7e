import { type RuleLine, RuleSet } from "./rules.js";

/** RFC 9309 asks for at least 500 KiB. */
export const MAX_ROBOTS_BYTES = 512 * 1024;

export interface Robots {
  readonly rules: RuleSet;
  /** `Crawl-delay`, or 0. */
  readonly delayMs: number;
  /** The values of the `Sitemap` lines, as Latin-1 text. */
  readonly sitemaps: readonly string[];
}

interface Group {
  named: boolean;
  delayMs: number;
  readonly lines: RuleLine[];
}

/** The file as Latin-1 text, as rules are compared byte by byte. A line that the size limit cut in two is dropped. */
export function robotsText(body: Uint8Array): string {
  let bytes = Buffer.from(body.buffer, body.byteOffset, Math.min(body.length, MAX_ROBOTS_BYTES));
  const order = bytes.length >= 2 ? bytes.readUInt16BE(0) : 0;
  if (order === 0xfffe || order === 0xfeff) {
    const units = Buffer.from(bytes.subarray(0, bytes.length & ~1));
    bytes = Buffer.from((order === 0xfeff ? units.swap16() : units).toString("utf16le"));
  }
  const text = bytes.toString("latin1").replace(/^\xef(?:\xbb\xbf?)?/, "");
  if (body.length <= MAX_ROBOTS_BYTES) return text;
  return text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"), 0));
}

/** What a robots.txt asks of the crawler with this product token: the groups that name it, or else those for `*`. */
export function parseRobots(text: string, token: string): Robots {
  const own: Group = { named: false, delayMs: 0, lines: [] };
  const anyone: Group = { named: false, delayMs: 0, lines: [] };
  const sitemaps: string[] = [];
  const open = new Set<Group>();
  // Crawl-delay must not end a run of User-agent lines (section 2.2.4), yet it is meant for those right above it.
  const above = new Set<Group>();
  let [ruled, delayed] = [false, false];

  for (const line of text.split(/[\r\n]+/)) {
    const [key, value] = splitLine(line);
    if (key === "useragent") {
      if (ruled) open.clear();
      if (ruled || delayed) above.clear();
      ruled = delayed = false;
      const name = /^(?:\*(?![^ \t])|[a-z_-]*)/i.exec(value)?.[0].toLowerCase();
      const group = name === "*" ? anyone : name === token.toLowerCase() ? own : undefined;
      if (!group) continue;
      group.named = true;
      open.add(group);
      above.add(group);
    } else if (key === "allow" || key === "disallow") {
      ruled = true;
      if (value !== "") for (const group of open) group.lines.push({ allow: key === "allow", pattern: value });
    } else if (key === "crawldelay") {
      delayed = true;
      const ms = Number.parseFloat(value.replace(",", ".")) * 1000;
      for (const group of above) if (ms > group.delayMs) group.delayMs = ms;
    } else if (key === "sitemap" && value !== "") sitemaps.push(value);
  }
  const { lines, delayMs } = own.named ? own : anyone;
  return { rules: new RuleSet(lines), delayMs, sitemaps };
}

/** The key in lower case without its hyphen, and the value. A missing colon is forgiven, as the intent is plain. */
function splitLine(line: string): [key: string, value: string] {
  const found = /^[ \t]*(user[ -]?agent|allow|disallow|crawl[ -]?delay|site-?map)(?:[ \t]*:|[ \t])([^#]*)/i.exec(line);
  if (!found) return ["", ""];
  // Not trim(): it takes 0xA0 for a space, and that byte ends many a UTF-8 character.
  const value = found[2];
  let [start, end] = [0, value.length];
  while (start < end && value.charCodeAt(start) <= 32) start++;
  while (start < end && value.charCodeAt(end - 1) <= 32) end--;
  return [found[1].toLowerCase().replace(/[ -]/, ""), value.slice(start, end)];
}
