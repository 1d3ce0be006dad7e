import { diffCrawls } from "../api/crawl.js";
import type { DiffFormatName } from "../index.js";
import { CHANGE_KINDS } from "../model/changes.js";
import { failingKinds } from "../options/conflicts.js";
import type { Call } from "./call.js";
import { print } from "./terminal.js";

/** Pages are edited all the time, so that alone is no failure. */
const FAILING_BY_DEFAULT = CHANGE_KINDS.filter((kind) => kind !== "changed");

export async function diffCommand({ args: [before, after], input, status, signal }: Call): Promise<number> {
  const failing = failingKinds(input.failOn ?? FAILING_BY_DEFAULT, CHANGE_KINDS);
  const diff = await diffCrawls(before, after);
  try {
    const format = input.format as DiffFormatName | undefined;
    if (input.output === undefined) await print(diff.format(format), signal);
    else await diff.save(input.output, { format, signal });
    if (diff.byPath) status.note(`Compared by path: ${diff.byPath.before} before, ${diff.byPath.after} after.`);
    for (const warning of diff.warnings) status.note(`Warning: ${warning}`);
    return failing.some((kind) => diff.kinds.includes(kind)) ? 1 : 0;
  } finally {
    diff.close();
  }
}
