import { SitetrieError } from "../core/errors.js";
import type { CrawlHooks, CrawlJob, JobHooks } from "../crawl/job.js";
import { newListings } from "../fetch/folder/files.js";
import { hasLogin } from "../fetch/middleware/credentials.js";
import { needsFolder, pickFormat } from "../format/index.js";
import { checkConflicts } from "../options/conflicts.js";
import { folderOf, markdownFileOf } from "../options/folders.js";
import { loadOptions, parseOptions } from "../options/parse.js";
import { resolveOptions } from "../options/resolve.js";
import { checkSourceStarts, readStarts } from "../options/starts.js";
import { describeCrawl } from "../options/stored.js";
import type { OptionInput, Options } from "../options/table.js";
import { isHttp, normalizeUrl } from "../url/identity.js";
import { ignore } from "../util/errors.js";
import { withContentOptions } from "./content-options.js";
import { resolveFolders } from "./folder-starts.js";
import { checkStores, crawledFolders, inputsOf } from "./inputs.js";
import { checkFolderTarget, checkTarget } from "./output.js";

/** A start URL or the path of a folder, or a list of them. */
export type Start = string | URL | readonly (string | URL)[];

/** The options of a call, split into those of the option table and those that only a program can give. */
export interface ParsedCall {
  readonly input: OptionInput;
  readonly hooks: JobHooks;
}

export interface PreparedCrawl {
  readonly job: CrawlJob;
  /** For a single start URL without a scheme, this is the URL with the scheme that was not tried first. */
  readonly fallbackStart: string | undefined;
}

export async function parseCall(options: CrawlHooks): Promise<ParsedCall> {
  if (typeof options !== "object" || options === null) {
    throw new SitetrieError("BAD_OPTION", 'The options must be an object, as in { db: "site.db" }.');
  }
  const { source: linksOrFolder, signal, follow, onPage, onNode, onNote, onProgress, ...rest } = options;
  // As text, `source` is the flag of a check that names the folder of a site's source files.
  const [source, sourceDir] = typeof linksOrFolder === "string" ? [undefined, linksOrFolder] : [linksOrFolder];
  const hooks: JobHooks = { source, signal, follow, onPage, onNode, onNote, onProgress };
  checkHooks(hooks);
  if (follow) hooks.follow = synchronous(follow);
  const given: Record<string, unknown> = { sourceDir, ...rest };
  const { header } = given;
  if (typeof header === "function") {
    hooks.headerFor = async (url) =>
      parseOptions({ header: await header(url) }, () => "The result of header()").header ?? {};
    delete given.header;
  }
  return { input: await loadOptions(given), hooks };
}

/** A promise is truthy, so without this check an async function would let every URL through. */
function synchronous(follow: (url: string) => unknown): (url: string) => boolean {
  return (url) => {
    const result = follow(url);
    if (!(result instanceof Promise)) return Boolean(result);
    result.catch(ignore);
    throw new SitetrieError("BAD_OPTION", "follow must return true or false, not a promise. Remove its async.");
  };
}

/** Checks everything that can be checked before the first request, and resolves the options. */
export async function prepareCrawl(
  start: Start,
  call: ParsedCall,
  command: "crawl" | "check" | "audit",
): Promise<PreparedCrawl> {
  const { hooks } = call;
  const check = command !== "crawl";
  const implied = (call.input.cache !== undefined || (check && call.input.externalFragments)) && { external: true };
  const input = await withContentOptions({ ...implied, ...call.input }, hooks);
  const source = hooks.source !== undefined;
  if (input.sourceDir !== undefined && !check) throw badSource();
  checkConflicts(input, { source, check });
  checkStores(input);
  const options = resolveOptions(input, { source });
  if (options.cache !== undefined) await (await import("../store/response-cache.js")).checkCacheFile(options.cache);

  const listed = typeof options.urls === "string" ? await readUrls(options.urls, hooks.signal) : (options.urls ?? []);
  const named = [start ?? []].flat().map(String);
  const repository = command === "check" && named.length === 0 && options.urls === undefined && !source;
  const production = productionOf(named, options.baseUrl);
  const listings = newListings();
  const { texts, folders, stamp } = source
    ? { texts: named }
    : await resolveFolders(named, options, listings, repository);
  const format = check ? "findings" : pickFormat(input.format, input.output);
  if (format === "markdown") checkFolderTarget(input.output ?? needsFolder());
  else if (input.output !== undefined)
    checkTarget(input.output, [...inputsOf(input), ...crawledFolders(folders ?? [])], format);
  const all = texts.concat(listed);
  if (all.length === 0)
    throw new SitetrieError("BAD_URL", "There is no start URL. Give one, as in https://example.com/.");
  const guessed = source ? checkSourceStarts(all) : readStarts(all, options);
  const saved = await readCookies(options, guessed.urls, hooks.signal);
  const access = { options, logins: guessed.logins, ...saved, headerFor: hooks.headerFor };
  const loggedIn = hasLogin(access, guessed.urls) || undefined;
  const { urls, fallbackStart } = loggedIn && !source ? readStarts(all, options, true) : guessed;
  const kind = { source: source || undefined, check: check || undefined, folders, stamp, production, loggedIn };
  const info = describeCrawl(urls, input, { ...kind, audit: command === "audit" || undefined });
  return { job: { ...access, info, hooks, listings }, fallbackStart };
}

/** Where no start is on the disk, `baseUrl` is the address of the site that the start URL is a preview of. */
function productionOf(starts: readonly string[], baseUrl: string | undefined): string | undefined {
  if (baseUrl === undefined || starts.some((start) => folderOf(start) ?? markdownFileOf(start))) return undefined;
  const url = normalizeUrl(baseUrl.replace(/\/*$/, "/"));
  if (url !== undefined && isHttp(url)) return url;
  const remedy = `Give the site's whole address, as in https://example.com${baseUrl}, or name a folder that exists.`;
  throw new SitetrieError("BAD_OPTION", `With a start URL, --base-url cannot be a path alone. ${remedy}`);
}

async function readUrls(path: string, signal?: AbortSignal): Promise<string[]> {
  return (await import("../options/files/urls.js")).readUrlFile(path, signal);
}

async function readCookies({ cookieFile, render }: Options, starts: readonly string[], signal?: AbortSignal) {
  if (cookieFile === undefined) return {};
  return (await import("../fetch/middleware/initial-cookies.js")).initialCookies(cookieFile, starts, render, signal);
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
