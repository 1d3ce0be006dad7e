import { isAscii } from "node:buffer";
import { decodeBytes } from "../util/decode.js";
import { type RuleLine, RuleSet } from "./robots-rules.js";

/** RFC 9309 asks for at least 500 KiB. */
export const MAX_ROBOTS_BYTES = 512 * 1024;

export interface Robots {
  readonly rules: RuleSet;
  /** `Crawl-delay`, or 0. */
  readonly delayMs: number;
  /** The values of the `Sitemap` lines, as Latin-1 text. */
  readonly sitemaps: readonly string[];
}

interface RuleGroup {
  named: boolean;
  delayMs: number;
  readonly lines: RuleLine[];
}

/** Returns the file as Latin-1 text, because rules are compared byte by byte. A truncated last line is dropped. */
export function robotsText(body: Uint8Array): string {
  const bytes = Buffer.from(body.buffer, body.byteOffset, Math.min(body.length, MAX_ROBOTS_BYTES));
  // ASCII needs no decoder, whose loading would delay every crawl. x-user-defined keeps each other byte as U+F780 and up.
  const text = (isAscii(bytes) ? bytes.toString() : decodeBytes(bytes, "x-user-defined"))
    .replace(/[^\0-\x7f\uf780-\uf7ff]+/g, (letters) => Buffer.from(letters).toString("latin1"))
    .replace(/[\uf780-\uf7ff]/g, (byte) => String.fromCharCode(byte.charCodeAt(0) & 0xff))
    .replace(/^\xef\xbb?/, "");
  if (body.length <= MAX_ROBOTS_BYTES) return text;
  return text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"), 0));
}

/** Parses the groups that name this product token, or those for `*` if none does. */
export function parseRobots(text: string, token: string): Robots {
  const own: RuleGroup = { named: false, delayMs: 0, lines: [] };
  const wildcard: RuleGroup = { named: false, delayMs: 0, lines: [] };
  const sitemaps: string[] = [];
  const ruleTargets = new Set<RuleGroup>();
  // Crawl-delay must not end a run of User-agent lines (RFC 9309 section 2.2.4), but it only applies to the lines
  // directly above it.
  const delayTargets = new Set<RuleGroup>();
  let [sawRule, sawDelay] = [false, false];

  for (const line of text.split(/[\r\n]+/)) {
    const [key, value] = splitLine(line);
    if (key === "useragent") {
      if (sawRule) ruleTargets.clear();
      if (sawRule || sawDelay) delayTargets.clear();
      sawRule = sawDelay = false;
      const name = /^(?:\*(?![^ \t])|[a-z_-]*)/i.exec(value)?.[0].toLowerCase();
      const group = name === "*" ? wildcard : name === token.toLowerCase() ? own : undefined;
      if (!group) continue;
      group.named = true;
      ruleTargets.add(group);
      delayTargets.add(group);
    } else if (key === "allow" || key === "disallow") {
      sawRule = true;
      if (value !== "") for (const group of ruleTargets) group.lines.push({ allow: key === "allow", pattern: value });
    } else if (key === "crawldelay") {
      sawDelay = true;
      const ms = Number.parseFloat(value.replace(",", ".")) * 1000;
      for (const group of delayTargets) if (ms > group.delayMs) group.delayMs = ms;
    } else if (key === "sitemap" && value !== "") sitemaps.push(value);
  }
  const { lines, delayMs } = own.named ? own : wildcard;
  return { rules: new RuleSet(lines), delayMs, sitemaps };
}

/** Returns the key, in lower case and without a hyphen, and the value. A missing colon is tolerated. */
function splitLine(line: string): [key: string, value: string] {
  const found = /^[ \t]*(user[ -]?agent|allow|disallow|crawl[ -]?delay|site-?map)(?:[ \t]*:|[ \t])([^#]*)/i.exec(line);
  if (!found) return ["", ""];
  // `trim()` would treat 0xA0 as a space, and that byte ends many UTF-8 characters.
  const value = found[2];
  let [start, end] = [0, value.length];
  while (start < end && value.charCodeAt(start) <= 32) start++;
  while (start < end && value.charCodeAt(end - 1) <= 32) end--;
  return [found[1].toLowerCase().replace(/[ -]/, ""), value.slice(start, end)];
}
