import type { CrawlInfo } from "../core/graph.js";
import { withoutOrigin } from "../core/origin.js";

/** These stored options do not limit a crawl, so they are not compared. */
const IGNORED_OPTIONS = [
  "check",
  "audit",
  "folders",
  "stamp",
  "loggedIn",
  "startSitemaps",
  "content",
  "contentSelector",
  "extract",
  "each",
  "facts",
  "probes",
];

const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

function madeWith(name: string, value: unknown): string {
  const flag = name === "source" ? "a link source" : flagOf(name === "robots" ? "noRobots" : name);
  if (value === undefined) return `without ${flag}`;
  const flags = [value].flat().map((one) => (typeof one === "boolean" ? flag : `${flag} ${one}`));
  return `with ${flags.join(" ")}`;
}

function startPaths({ starts }: CrawlInfo): string {
  return JSON.stringify([...new Set(starts.map((url) => withoutOrigin(url) || "/"))].sort());
}

/** Lists the reasons why two crawls may differ even though the site has not changed. */
export function diffWarnings(before: CrawlInfo, after: CrawlInfo, [first, second]: readonly string[]): string[] {
  const warnings: string[] = [];
  if (!before.finished) warnings.push(`${first} is unfinished, so pages that it did not reach may show as added.`);
  if (!after.finished)
    warnings.push(`${second} is unfinished, so it lacks the changes to the pages that it did not reach.`);
  const effect = "so some differences may not be changes to the site.";
  // The crawl order only matters when `maxPages` leaves pages out.
  const [was, now] = [before, after].map(({ options, order }): CrawlInfo["options"] =>
    before.options.maxPages === undefined ? options : { ...options, order },
  );
  for (const name of Object.keys({ ...was, ...now })) {
    if (IGNORED_OPTIONS.includes(name) || JSON.stringify(was[name]) === JSON.stringify(now[name])) continue;
    const made = `${first} was made ${madeWith(name, was[name])} and ${second} ${madeWith(name, now[name])}`;
    warnings.push(`The crawls had different limits: ${made}, ${effect}`);
  }
  if (!was.folders !== !now.folders) {
    warnings.push(`Only ${was.folders ? first : second} is a crawl of a folder, so it includes orphan pages.`);
  }
  if (was.facts !== now.facts) {
    const only = `Only ${was.facts ? first : second} was made with --facts`;
    warnings.push(
      `${only}, so descriptions${was.content && now.content ? " and h1 headings" : ", h1 headings and content"} are not compared.`,
    );
  }
  if (startPaths(before) !== startPaths(after)) warnings.push(`The crawls start from different pages, ${effect}`);
  return warnings;
}
