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
  const diff = await diffCrawls(before, after, { rules: input.rules as string[] | undefined });
  try {
    const format = input.format as DiffFormatName | undefined;
    const { findings } = input;
    if (input.output === undefined) await print(diff.format(format, { findings }), signal);
    else await diff.save(input.output, { format, findings, signal });
    const [was, now] = Object.values(diff.byPath ?? {}).map((base) => diff.displayUrl(base) || "/");
    if (was) status.note(`Compared by path: ${was} before, ${now} after.`);
    for (const warning of diff.warnings) status.note(`Warning: ${warning}`);
    return failing.some((kind) => diff.kinds.includes(kind)) ? 1 : 0;
  } finally {
    diff.close();
  }
}
