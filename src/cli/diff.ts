import { CHANGE_KINDS } from "../core/changes.js";
import { type DiffFormatName, diffCrawls } from "../index.js";
import type { Call } from "./commands.js";
import { print } from "./terminal.js";

export async function diffCommand({ args: [before, after], given, status, signal }: Call): Promise<number> {
  const diff = await diffCrawls(before, after);
  try {
    const format = given.format as DiffFormatName | undefined;
    if (given.output === undefined) await print(diff.format(format), signal);
    else await diff.save(given.output, { format, signal });
    if (diff.byPath) status.note(`Compared by path: ${diff.byPath.before} before, ${diff.byPath.after} after.`);
    for (const warning of diff.warnings) status.note(`Warning: ${warning}`);
    return (given.failOn ?? CHANGE_KINDS).some((kind) => kind !== "none" && diff.counts[kind] > 0) ? 1 : 0;
  } finally {
    diff.close();
  }
}
