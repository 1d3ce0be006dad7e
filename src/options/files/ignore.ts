import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { pathToFileURL } from "node:url";
import { type CrawlInfo, mountsOf } from "../../core/graph.js";
import { parseUrl } from "../../url/identity.js";
import { hasPlaceholderOrigin, mountOf } from "../../url/mounts.js";
import { messageOf } from "../../util/errors.js";
import { type Pattern, Patterns } from "../../util/patterns.js";
import { badFile, readSettings } from "./text.js";

const siteOf = (url: string): string | undefined => parseUrl(url)?.host.replace(/^www\./, "");

/** Reads a file in the format of `.lycheeignore`: on each line, a regular expression that may match anywhere in a URL. */
export function readIgnoreFile(path: string): (info: CrawlInfo) => (url: string) => boolean {
  const compiler = new Patterns();
  const patterns = readSettings(path)
    .split("\n")
    .flatMap((line, at): Pattern[] => {
      if (/^\s*(#|$)/.test(line)) return [];
      const tooSlow = () => badFile(path, at + 1, "this pattern takes too long to match. Simplify it.");
      try {
        return [compiler.compile(line.trim(), tooSlow)];
      } catch (error) {
        const cause = messageOf(error).split(": ").at(-1);
        const remedy = 'Write ".*" for any text, and a backslash before a literal ( [ ? or *.';
        throw badFile(path, at + 1, `this is not a regular expression (${cause}). ${remedy}`);
      }
    });

  return (info) => {
    const mounts = mountsOf(info);
    const homes = info.starts.map((url) => mountOf(mounts, url)?.base ?? url);
    const roots = [...new Set(homes.map((url) => mountOf(mounts, url)?.base ?? new URL("/", url).href))];
    const sites = new Set(roots.map(siteOf));
    // A project ignores its own address because a new page is not published yet. Here that would hide every finding.
    const forOwnUrls = patterns.filter((pattern) => !roots.some(pattern));
    // A pattern may have "é" where the URL has its escapes.
    const matches = (among: readonly Pattern[], url: string): boolean =>
      [...new Set([url, percentDecoded(url)])].some((text) => among.some((pattern) => pattern(text)));
    return (url) => {
      const mount = mountOf(mounts, url);
      if (mount && url.startsWith(mount.base)) {
        // lychee knows a local link by its file: URL.
        const [, file, rest] = /^([^?#]*)(.*)/s.exec(url.slice(mount.base.length)) ?? [];
        const onDisk = pathToFileURL(join(mount.path, percentDecoded(file))).href + rest;
        if (matches(patterns, onDisk)) return true;
      }
      if (hasPlaceholderOrigin(url)) return false;
      return matches(sites.has(siteOf(url)) ? forOwnUrls : patterns, url);
    };
  };
}
