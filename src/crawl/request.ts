import { SitetrieError } from "../core/errors.js";
import { pickCheckFormat } from "../format/check/names.js";
import { checkFormatOptions, type FormatOptions } from "../format/index.js";
import { folderOf, mountFolders } from "../options/folders.js";
import { gatherOptions } from "../options/gather.js";
import { checkSourceStarts, readStarts, type Starts } from "../options/starts.js";
import { flagOf, type Given, WORKERS_OWN } from "../options/table.js";
import type { CrawlHooks, CrawlOptions } from "./options.js";
import { checkTarget, pickFormat } from "./output.js";

export type Start = string | URL | readonly (string | URL)[];

export interface Resolved {
  readonly starts: Starts;
  readonly given: Given;
  readonly hooks: CrawlHooks;
  readonly formatOptions: FormatOptions;
}

/** Checks everything that can be checked before the first request. */
export async function resolveCall(start: Start, options: CrawlOptions, check = false): Promise<Resolved> {
  if (typeof options !== "object" || options === null) {
    throw new SitetrieError("BAD_OPTION", 'The options must be an object, as in { db: "site.db" }.');
  }
  const { source, signal, onNode, onNote, onProgress, color, fold, ...rest } = options;
  const hooks = { source, signal, onNode, onNote, onProgress };
  checkHooks(hooks);
  const given = await gatherOptions(rest);
  if (given.refresh && given.db === undefined) {
    throw new SitetrieError("BAD_OPTION", "--refresh needs a stored crawl. Add --db FILE; the first run makes it.");
  }
  if (given.cluster !== undefined && source) {
    throw new SitetrieError("BAD_OPTION", "cluster does not go with a source, which workers cannot call. Drop one.");
  }
  if (given.lease !== undefined && given.cluster === undefined) {
    throw new SitetrieError("BAD_OPTION", "--lease is for a crawl on many machines. Add --cluster, or drop it.");
  }
  const misplaced = given.cluster && WORKERS_OWN.find((name) => given[name] !== undefined);
  if (misplaced) {
    throw new SitetrieError(
      "BAD_OPTION",
      `With --cluster the workers fetch. Give ${flagOf(misplaced)} to "sitetrie worker".`,
    );
  }
  const formatOptions = { ...given, color, fold };
  checkFormatOptions(formatOptions);
  (check ? pickCheckFormat : pickFormat)(given.format, given.output);
  if (check && source) throw new SitetrieError("BAD_OPTION", "A check needs pages, and a source has only links.");
  if (check) Object.assign(given, { check, assets: given.assets ?? true });
  if (given.output !== undefined) checkTarget(given.output, given.db);

  const listed = typeof given.urls === "string" ? await readUrls(given.urls, signal) : (given.urls ?? []);
  const named = [start ?? []].flat().map(String);
  const texts = (source ? named : await withFolders(named, given)).concat(listed);
  if (texts.length === 0)
    throw new SitetrieError("BAD_URL", "There is no start URL. Give one, as in https://example.com/.");
  const starts = source ? checkSourceStarts(texts) : readStarts(texts, given.ignoreParam ?? []);
  return { starts, given, hooks, formatOptions };
}

/** Puts its start URL in the place of each folder, and notes the folders in `given`. */
async function withFolders(texts: string[], given: Given): Promise<string[]> {
  const paths = texts.map(folderOf);
  const mounts = mountFolders([...new Set(paths.filter((path) => path !== undefined))], given.baseUrl);
  if (!mounts) return texts;
  if (given.cluster) {
    throw new SitetrieError("BAD_OPTION", "--cluster needs a site on the network. Serve the folder, and give its URL.");
  }
  const { stampOf, startOf } = await import("./folders.js");
  const starts = new Map(mounts.map((mount) => [mount.path, startOf(mount)]));
  given.folders = mounts;
  if (given.db !== undefined) given.stamp = await stampOf(mounts);
  return texts.map((text, at) => starts.get(paths[at] ?? "") ?? text);
}

async function readUrls(path: string, signal?: AbortSignal): Promise<string[]> {
  return (await import("../options/files/urls.js")).readUrlFile(path, signal);
}

export function checkHooks({ source, signal, ...callbacks }: CrawlHooks): void {
  const isObject = typeof source === "object" && source !== null && !Array.isArray(source) && !("then" in source);
  if (source !== undefined && typeof source !== "function" && !isObject) throw badSource();
  if (signal !== undefined && typeof signal?.addEventListener !== "function") {
    throw new SitetrieError("BAD_OPTION", "signal must be an AbortSignal, such as controller.signal.");
  }
  for (const [name, callback] of Object.entries(callbacks)) {
    if (callback === undefined || typeof callback === "function") continue;
    throw new SitetrieError("BAD_OPTION", `${name} must be a function.`);
  }
}

export function badSource(): SitetrieError {
  const kinds = "a function, an object with getUrls, a record or Map of links, or the URL object of a module";
  return new SitetrieError("BAD_SOURCE", `The source must be ${kinds}.`);
}
