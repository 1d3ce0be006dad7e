import { readsContent, type Site } from "../api/site.js";
import type { Summary } from "../api/summary.js";
import type { FormatName, FormatOptions } from "../index.js";
import type { OptionInput } from "../options/table.js";
import { uptimeMs } from "../util/clock.js";
import { digits } from "../util/text.js";
import { restrainCompiler } from "./compiler.js";
import { stdout } from "./stdio.js";
import { print, supportsColor } from "./terminal.js";

/** Writes a site to the `-o` file, or to stdout. Returns false if stdout was closed by its reader. */
export async function writeSite(site: Site, input: OptionInput, signal: AbortSignal): Promise<boolean> {
  const format = input.format as FormatName | undefined;
  if (readsContent(input)) await restrainCompiler("content");
  if (input.output !== undefined) {
    await site.save(input.output, { ...input, format, signal });
    return true;
  }
  const terminal: FormatOptions = { color: supportsColor(stdout), fold: stdout.isTerminal };
  return print(site.format(format, { ...input, ...terminal }), signal);
}

/** Formats the summary line. Its numbers have no separators, so that a script can parse them. */
export function summaryLine({ size, links, visited, states, refreshed }: Summary): string {
  const parts = Object.entries(states).flatMap(([state, amount]) => (amount > 0 ? [`${amount} ${state}`] : []));
  const nodes = `${size} ${size === 1 ? "node" : "nodes"} (${parts.join(", ")})`;
  const line = `${nodes}, ${links} ${links === 1 ? "link" : "links"}, ${visited} visited`;
  const changes = Object.entries(refreshed ?? {}).map(([kind, amount]) => `${amount} ${kind}`);
  return refreshed ? `${line} (${changes.join(", ")})` : line;
}

/** The summary line of a run, with the time since `startedAt`, which comes from `uptimeMs()`. */
export function timedSummaryLine(summary: Summary, startedAt: number): string {
  return `${summaryLine(summary)} in ${((uptimeMs() - startedAt) / 1000).toFixed(1)} s`;
}

/** With --changed, returns a note for each page that is gone. */
export function goneNotes(site: Site, { changed }: OptionInput): string[] {
  return changed ? site.gone().map((url) => `Gone: ${url}`) : [];
}

/** Returns a note for each limit or rule that left part of the site out of the graph. */
export function skipNotes({ skipped }: Summary): string[] {
  const causes = {
    limit: "by --max-pages",
    depth: "by --depth",
    robots: "by robots.txt (use --no-robots to ignore it)",
    logout: "because a logout link would end the session (use --follow-logout to follow it)",
    action: "because an action link would change something on the site (use --follow-actions to follow it)",
  };
  return Object.entries(causes).flatMap(([reason, cause]) => {
    const amount = skipped[reason as keyof typeof causes];
    return amount ? [`${digits(amount)} ${amount === 1 ? "URL was" : "URLs were"} left out ${cause}.`] : [];
  });
}
