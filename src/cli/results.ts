import type { Site, Summary } from "../api/site.js";
import type { FormatName, FormatOptions } from "../index.js";
import type { OptionInput } from "../options/table.js";
import { digits } from "../util/text.js";
import { print, takesColor } from "./terminal.js";

/** Writes a site to the file of `-o`, or to stdout. Returns false when stdout's reader went away. */
export async function emit(site: Site, input: OptionInput, signal: AbortSignal): Promise<boolean> {
  const format = input.format as FormatName | undefined;
  if (input.output !== undefined) {
    await site.save(input.output, { ...input, format, signal });
    return true;
  }
  const terminal: FormatOptions = { color: takesColor(process.stdout), fold: process.stdout.isTTY === true };
  return print(site.format(format, { ...input, ...terminal }), signal);
}

/** The closing line. Its numbers have no separators, so that a script can read them. */
export function summaryLine({ size, links, visited, states, refreshed }: Summary): string {
  const parts = Object.entries(states).flatMap(([state, amount]) => (amount > 0 ? [`${amount} ${state}`] : []));
  const nodes = `${size} ${size === 1 ? "node" : "nodes"} (${parts.join(", ")})`;
  const line = `${nodes}, ${links} ${links === 1 ? "link" : "links"}, ${visited} visited`;
  const changes = Object.entries(refreshed ?? {}).map(([kind, amount]) => `${amount} ${kind}`);
  return refreshed ? `${line} (${changes.join(", ")})` : line;
}

/** Says where the graph is not the whole site, and what lifts that. */
export function cutNotes({ skipped }: Summary): string[] {
  const causes = { limit: "--max-pages", depth: "--depth", robots: "robots.txt (--no-robots lifts it)" };
  return Object.entries(causes).flatMap(([reason, cause]) => {
    const amount = skipped[reason as keyof typeof causes];
    return amount ? [`${digits(amount)} ${amount === 1 ? "URL was" : "URLs were"} left out by ${cause}.`] : [];
  });
}
