// What the rules of all hosts have in common.
import type { Notify } from "../../../core/visitor.js";
import { normalizeUrl } from "../../../url/identity.js";
import { count, printable } from "../../../util/text.js";
import type { FolderIndex } from "../files.js";
import type { FileLookup } from "../types.js";
import type { HostConfig } from "./config-file.js";

export type Lookup = (url: string) => FileLookup;

export interface HostedSite {
  readonly origin: string;
  readonly files: FolderIndex;
  readonly config: HostConfig | undefined;
  readonly isCloudflare: boolean;
  readonly notify: Notify;
}

const MAX_PROBLEMS_SHOWN = 5;
/** The headers that change how a page is read. */
const READ_HEADER = /^(x-robots-tag|link|refresh|content-type)$/i;

export const isReadHeader = (name: string): boolean => READ_HEADER.test(name);

export function addHeaders(found: FileLookup, headers: ReadonlyMap<string, string>): FileLookup {
  return found.kind === "file" && headers.size > 0 ? { ...found, headers: [...headers].flat() } : found;
}

/** A proxy, which has status 200, shows the outside page, so that page is what a check must request. */
export function redirectTo(target: URL, status: number): FileLookup {
  const fragment = target.href.includes("#") ? target.hash.slice(1) : undefined;
  return { kind: "moved", to: normalizeUrl(target.href) as string, status: status === 200 ? 302 : status, fragment };
}

/** Each problem is a sentence without its end, such as "line 3 has an unknown status". */
export function noteIgnored(path: string, problems: readonly string[], notify: Notify): void {
  for (const problem of problems.slice(0, MAX_PROBLEMS_SHOWN))
    notify(printable(`${path}: ${problem}, and is ignored.`));
  const more = problems.length - MAX_PROBLEMS_SHOWN;
  if (more > 0) notify(printable(`${path}: ${count(more, "more rule is", "more rules are")} ignored.`));
}

export const catchAllNote = (rule: string): string =>
  printable(`${rule} answers every path, so no link to a missing page counts as broken.`);
